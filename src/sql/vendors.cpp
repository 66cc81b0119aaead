#include "sql/vendors.h"

#include <algorithm>
#include <array>

#include "base/names.h"

namespace steelyard::sql {
namespace {

constexpr Vendor like_postgres(std::string_view dialect) {
  return {.dialect = dialect, .own_functions = " CONCAT GREATEST LEAST LOG REGEXP_REPLACE TO_TIMESTAMP "};
}

constexpr Vendor like_mysql(std::string_view dialect) {
  return {dialect, true, true, " DATEDIFF DAYOFWEEK LENGTH LOG REGEXP_LIKE REGEXP_REPLACE WEEK "};
}

constexpr Vendor like_spark(std::string_view dialect) {
  return {dialect, true, true,
          " DATEDIFF DAYOFWEEK GREATEST LEAST LOG LTRIM REGEXP_EXTRACT REGEXP_REPLACE RTRIM TO_CHAR TRIM TRUNC "};
}

constexpr std::array vendors = {
    Vendor{"snowflake", false, true, " TO_TIMESTAMP ", true},
    Vendor{"bigquery", true, true, " DATE_TRUNC LOG REGEXP_EXTRACT "},
    Vendor{"clickhouse", false, true, " DAYOFWEEK GREATEST LEAST LENGTH LOG POSITION ROUND "},
    Vendor{"trino", false, false, " CONTAINS REGEXP_REPLACE TO_CHAR "},
    Vendor{"oracle", false, false, " CONCAT TRUNC "},
    Vendor{"sqlite", false, false, " CONCAT LOG "},
    Vendor{"duckdb", false, false, " CONCAT GREATEST LEAST LOG REGEXP_EXTRACT REGEXP_REPLACE TO_TIMESTAMP "},
    like_postgres("postgres"),
    like_postgres("redshift"),
    like_postgres("hologres"),
    like_postgres("gaussdb"),
    like_postgres("dws"),
    like_mysql("mysql"),
    like_mysql("tidb"),
    like_mysql("starrocks"),
    like_mysql("doris"),
    like_spark("spark"),
    like_spark("databricks"),
};

}  // namespace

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
