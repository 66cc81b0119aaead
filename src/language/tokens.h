// Cuts a question, a name or a value into words, so that all three are cut alike.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace steelyard::language {

struct Token {
  enum class Kind : std::uint8_t { Word, Number, Date, Symbol, Quoted };

  Kind kind = Kind::Word;
  /// A view into the text.
  std::string_view written;
  /// Case-folded. A number has no separators, and a quotation no quotes.
  std::string word;
  /// The same for a singular and its plural.
  std::string stem;
};

using Tokens = std::span<const Token>;

/// Each ideograph is a word. A symbol that could carry meaning is kept, so that it has to be accounted for.
std::vector<Token> tokenize(std::string_view text);
std::string stem_of(std::string_view word);
/// The stems, with spaces between.
std::string key_of(Tokens tokens);
/// The text from the first token to the last.
std::string_view written(Tokens tokens);
/// The number that a token gives in digits, as 10k or 5%, or as a word; else empty.
std::string number_of(const Token& token);

}  // namespace steelyard::language
