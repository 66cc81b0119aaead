// Cuts SQL text into tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "sql/vendors.h"

namespace steelyard::sql {

struct Token {
  enum class Kind : std::uint8_t { End, Word, QuotedName, Number, String, Symbol };

  Kind kind = Kind::End;
  /// With quotes and escapes resolved.
  std::string_view value;
  /// As it stands in the text.
  std::string_view written;

  /// Whether this is that keyword or symbol, in any letter case.
  bool is(std::string_view upper_case) const;
  bool is_name() const { return kind == Kind::Word || kind == Kind::QuotedName; }
};

/// Skips comments. A character that starts no other token is a symbol, so any SQL can be scanned.
class Lexer {
 public:
  Lexer(std::string_view text, Arena& arena, const Vendor& vendor);

  Token next();

 private:
  void skip_spaces_and_comments();
  Token take(Token::Kind kind, std::size_t length);
  Token number();
  Token quoted(Token::Kind kind);
  std::string_view unescape(std::string_view inside, char quote, bool backslash_escapes);

  std::string_view rest_;
  Arena& arena_;
  const Vendor& vendor_;
};

/// Throws `invalid_expression`, which callers turn into the code that suits where the text came from.
[[noreturn]] void refuse_expression(std::string message, std::string hint = {});

}  // namespace steelyard::sql
