// What validation finds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "base/json.h"

namespace steelyard {

struct Issue {
  enum class Severity : std::uint8_t { Error, Warning };

  Severity severity = Severity::Error;
  std::string code;
  std::string message;
  /// The fix.
  std::string hint;
  /// Empty for a model that was given as text.
  std::string file;
  int line = 0;

  bool is_error() const { return severity == Severity::Error; }
  /// `file:line`, or as much of that as is known.
  std::string place() const;
  Json to_json() const;
  bool operator==(const Issue&) const = default;
};

inline bool has_error(std::span<const Issue> issues) {
  return std::ranges::any_of(issues, &Issue::is_error);
}

}  // namespace steelyard
