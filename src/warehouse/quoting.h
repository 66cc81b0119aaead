// Quoting for the few statements that drivers write themselves. Queries come to them already printed.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "warehouse/connection.h"

namespace steelyard {

/// How a warehouse writes names.
struct Naming {
  char quote = '"';
  /// Whether a backslash escapes inside quotes.
  bool has_escapes = false;
  /// What it does to each letter of a name that has no quotes.
  char (*fold)(char) = nullptr;
};

inline constexpr Naming standard_naming;
inline constexpr Naming postgres_naming = {.fold = to_lower};
inline constexpr Naming upper_case_naming = {.fold = to_upper};
inline constexpr Naming mysql_naming = {.quote = '`'};
inline constexpr Naming escaped_naming = {.quote = '`', .has_escapes = true};

/// A standard string, in which a backslash means nothing.
std::string sql_string(std::string_view text);
std::string sql_name(std::string_view text, const Naming& naming = standard_naming);
std::string sql_table(const TableName& table, const Naming& naming);

}  // namespace steelyard
