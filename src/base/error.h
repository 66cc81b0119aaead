// The one way in which anything is refused or fails.
#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/json.h"

namespace steelyard {

/// Replaces some text of a call. `written` must be a view into a key or a string of the call's own arguments:
/// its address says which occurrence is meant.
struct Respelling {
  std::string_view written;
  std::string replacement;
};

/// Sets one argument of a call.
struct Assignment {
  std::string key;
  Json value;
};

/// The one change to a call that is clearly meant, if there is one.
using Mend = std::variant<std::monostate, Respelling, Assignment>;

inline constexpr std::size_t max_candidates = 10;

/// Thrown, never returned. docs/errors.md lists the codes.
class Error : public std::exception {
 public:
  Error(std::string_view code, std::string message, std::string hint = {});
  Error(const Error& other);
  Error(Error&& other) noexcept;
  Error& operator=(const Error& other);
  Error& operator=(Error&& other) noexcept;
  ~Error() override;

  Error with_candidates(std::vector<std::string> names) &&;
  Error with_mend(Mend change) &&;
  Error at_line(int number) &&;
  /// The same under another code, with `path:line: ` before its message; `path: ` where it has no line.
  Error in_file(std::string_view path, std::string_view new_code) const;

  const char* what() const noexcept override { return message.c_str(); }
  Json to_json() const;

  std::string code;
  /// Whole sentences that name the cause and the place.
  std::string message;
  /// What to do about it.
  std::string hint;
  /// Names, best first.
  std::vector<std::string> candidates;
  Mend mend;
  /// The line of the document at fault, where one is being read; else 0.
  int line = 0;
};

/// Something that a reader of an answer must know.
struct Warning {
  std::string code;
  std::string message;

  Json to_json() const;
  bool operator==(const Warning&) const = default;
};

/// `arguments` with `mend` applied; null where it does not apply to them.
Json mended(const Json& arguments, const Mend& mend);

}  // namespace steelyard
