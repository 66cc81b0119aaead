// How to read an expression that a model wrote in one vendor's SQL.
#pragma once

#include <string_view>

namespace steelyard::sql {

/// The default is the expression language itself.
struct Vendor {
  /// The name of the dialect that we would print for it.
  std::string_view dialect;
  bool double_quotes_make_strings = false;
  bool backslash_escapes = false;
  /// Whether a backslash escapes in a LIKE that has no ESCAPE.
  bool like_escapes = false;
  bool regexp_like_matches_whole_text = false;
  /// Functions that share a name with ours but not a meaning, with spaces between. They run on that vendor alone.
  /// LOG/1 is LOG with one argument, and EXTRACT/week is EXTRACT of that part.
  std::string_view own_functions;

  /// `form` is the number of arguments, or the date part.
  bool owns(std::string_view upper_case_name, std::string_view form) const;
};

/// `name` is an Ossie dialect name, such as SNOWFLAKE, and must outlive the result.
Vendor vendor_named(std::string_view name);

/// False for MDX, Tableau's calculations and the like.
bool is_sql(std::string_view dialect_name);

}  // namespace steelyard::sql
