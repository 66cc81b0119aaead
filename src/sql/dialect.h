// How one warehouse's SQL differs from the defaults here and in functions.h.
#pragma once

#include <array>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "sql/expression.h"

namespace steelyard::sql {

struct Difference {
  Op op;
  Spelling spelling;
  /// Narrows it to the calls with this date part, or with this number of arguments: "week", "3".
  std::string_view only_for = {};
};

/// The tokens of TO_CHAR's formats, longest first where one starts another.
inline constexpr std::array<std::string_view, 15> format_tokens = {
    "YYYY", "YY", "MONTH", "MON", "MM", "DAY", "DD", "DY", "HH24", "HH12", "HH", "MI", "SS", "AM", "PM"};

class Dialect {
 public:
  enum class Case : std::uint8_t { Kept, Lower, Upper };

  std::string_view name;
  char identifier_quote = '"';
  /// What the warehouse makes of a name with no quotes.
  Case unquoted_case = Case::Kept;
  /// By Type.
  std::array<std::string_view, 10> type_names = {"",        "BOOLEAN", "BIGINT", "DECIMAL",   "DOUBLE",
                                                 "VARCHAR", "DATE",    "TIME",   "TIMESTAMP", "TIMESTAMPTZ"};
  /// What stands for each of `format_tokens`.
  std::array<std::string_view, format_tokens.size()> formats = format_tokens;

  /// A later difference overrides an earlier one.
  void differs(std::initializer_list<Difference> differences);
  /// Null where the default holds.
  const Spelling* spelling_of(const Expr& call) const;

 private:
  std::array<std::vector<Difference>, functions.size()> differences_;
};

/// Refuses an unknown name with `invalid_query`.
const Dialect& dialect_named(std::string_view name);
std::vector<std::string_view> dialect_names();

}  // namespace steelyard::sql
