#include "sql/vendors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/names.h"
#include "base/text.h"

namespace steelyard::sql {
namespace {

constexpr Vendor like_postgres(std::string_view dialect, std::string_view own_functions) {
  return {.dialect = dialect, .like_escapes = true, .own_functions = own_functions};
}

constexpr std::string_view postgres_functions =
    "CONCAT EXTRACT/epoch EXTRACT/millisecond EXTRACT/second GREATEST LEAST LOG/1 REGEXP_REPLACE SUBSTR SUBSTRING "
    "TO_CHAR TO_TIMESTAMP/1";

/// With those that depend on its compatibility mode.
constexpr std::string_view gaussdb_functions =
    "CONCAT EXTRACT/epoch EXTRACT/millisecond EXTRACT/second GREATEST LEAST LEFT LOG/1 LTRIM/2 REGEXP_REPLACE RIGHT "
    "RTRIM/2 SUBSTR SUBSTRING TO_CHAR TO_TIMESTAMP/1 TRIM/2";

/// Those whose strings take either quote, and backslashes.
constexpr Vendor like_c(std::string_view dialect, std::string_view own_functions) {
  return {.dialect = dialect,
          .double_quotes_make_strings = true,
          .backslash_escapes = true,
          .like_escapes = true,
          .own_functions = own_functions};
}

constexpr std::string_view mysql_functions =
    "DATEDIFF DAYOFWEEK EXTRACT/week LEFT LENGTH LOG/1 REGEXP_EXTRACT REGEXP_LIKE REGEXP_REPLACE RIGHT SPLIT_PART "
    "STDDEV SUBSTR SUBSTRING VARIANCE WEEK";

/// Its trims take a whole text away, where ours take any of its characters.
constexpr std::string_view doris_functions =
    "DATEDIFF DAYOFWEEK EXTRACT/dayofweek EXTRACT/week LEFT LENGTH LOG/1 LTRIM/2 REGEXP_EXTRACT REGEXP_LIKE "
    "REGEXP_REPLACE RIGHT RTRIM/2 SPLIT_PART STDDEV SUBSTR SUBSTRING TRIM/2 VARIANCE WEEK";

constexpr std::string_view spark_functions =
    "DATEADD/2 DATEDIFF DAYOFWEEK EXTRACT/dayofweek EXTRACT/second GREATEST LEAST LOG/1 LTRIM/2 REGEXP_EXTRACT "
    "REGEXP_REPLACE RTRIM/2 TO_CHAR TO_DATE/2 TO_TIMESTAMP/2 TRIM/2 TRUNC";

constexpr std::array vendors = {
    Vendor{.dialect = "snowflake",
           .backslash_escapes = true,
           .regexp_like_matches_whole_text = true,
           .own_functions = "TO_CHAR/2 TO_TIMESTAMP/1"},
    Vendor{.dialect = "clickhouse",
           .backslash_escapes = true,
           .like_escapes = true,
           .own_functions = "DAYOFWEEK GREATEST LEAST LEFT LENGTH LOG LOWER POSITION REGEXP_EXTRACT RIGHT ROUND SUBSTR "
                            "SUBSTRING UPPER WEEK"},
    Vendor{.dialect = "redshift",
           .backslash_escapes = true,
           .like_escapes = true,
           .own_functions = "DATEADD/year DATEDIFF/week GREATEST LEAST LOG/1 SUBSTRING TO_CHAR TRUNC/1"},
    Vendor{.dialect = "trino", .own_functions = "CONTAINS EXTRACT/dayofweek REGEXP_REPLACE SPLIT_PART TO_CHAR"},
    Vendor{.dialect = "oracle", .own_functions = "CONCAT EXTRACT/second STDDEV SUBSTR TO_CHAR TRUNC VARIANCE"},
    Vendor{.dialect = "sqlite", .own_functions = "CONCAT LOG/1"},
    Vendor{.dialect = "duckdb",
           .own_functions = "CONCAT EXTRACT/epoch EXTRACT/millisecond GREATEST LEAST LOG/1 REGEXP_EXTRACT "
                            "REGEXP_REPLACE TO_TIMESTAMP/1"},
    like_postgres("postgres", postgres_functions),
    like_postgres("hologres", postgres_functions),
    like_postgres("gaussdb", gaussdb_functions),
    like_postgres("dws", gaussdb_functions),
    like_c("bigquery", "DATE_TRUNC EXTRACT/dayofweek EXTRACT/week LOG REGEXP_EXTRACT"),
    like_c("mysql", mysql_functions),
    like_c("tidb", mysql_functions),
    like_c("starrocks", mysql_functions),
    like_c("doris", doris_functions),
    like_c("spark", spark_functions),
    like_c("databricks", spark_functions),
};

}  // namespace

bool Vendor::owns(std::string_view upper_case_name, std::string_view form) const {
  return has_word(own_functions, upper_case_name) ||
         has_word(own_functions, fmt::format("{}/{}", upper_case_name, form));
}

Vendor vendor_named(std::string_view name) {
  if (same_name(name, "postgresql")) name = "postgres";
  const auto* known = std::ranges::find_if(vendors, [&](const Vendor& one) { return same_name(one.dialect, name); });
  return known == vendors.end() ? Vendor{.dialect = name} : *known;
}

bool is_sql(std::string_view dialect_name) {
  constexpr std::array others = {"MDX", "DAX", "TABLEAU", "MAQL", "SIGMA", "THOUGHTSPOT"};
  return std::ranges::none_of(others, [&](std::string_view other) { return same_name(other, dialect_name); });
}

}  // namespace steelyard::sql
