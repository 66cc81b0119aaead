#include "warehouse/driver.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "base/number_text.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "result/text_rows.h"

namespace steelyard {
namespace {

constexpr std::array drivers = {
    Driver{"duckdb", "duckdb", duckdb_connector},
    Driver{"sqlite", "sqlite", sqlite_connector},
    Driver{"postgres", "postgres", postgres_connector},
    Driver{"postgresql", "postgres", postgres_connector},
    Driver{"redshift", "redshift", postgres_connector},
    Driver{"hologres", "hologres", postgres_connector},
    Driver{"gaussdb", "gaussdb", postgres_connector},
    Driver{"dws", "dws", postgres_connector},
    Driver{"mysql", "mysql", mysql_connector},
    Driver{"mariadb", "mysql", mysql_connector},
    Driver{"tidb", "tidb", mysql_connector},
    Driver{"starrocks", "starrocks", mysql_connector},
    Driver{"doris", "doris", mysql_connector},
    Driver{"trino", "trino", trino_connector},
    Driver{"clickhouse", "clickhouse", clickhouse_connector},
    Driver{"snowflake", "snowflake", snowflake_connector},
    Driver{"bigquery", "bigquery", bigquery_connector},
    Driver{"databricks", "databricks", databricks_connector},
    Driver{"adbc", "", adbc_connector},
};

}  // namespace

const Driver& driver_for(std::string_view type, std::string_view connection) {
  const auto* const found = std::ranges::find(drivers, type, &Driver::type);
  if (found != drivers.end()) return *found;

  Suggestions suggestions(type);
  for (const Driver& driver : drivers) suggestions.offer(driver.type);
  const std::string fault = type.empty() ? "no `type`" : fmt::format("the unknown type '{}'", excerpt(type));
  throw Error("invalid_connection", fmt::format("The connection '{}' has {}.", connection, fault),
              "docs/connections.md lists the types. Any other warehouse is reached with `type: adbc`.")
      .with_candidates(suggestions.candidates());
}

Naming naming_in(std::string_view dialect) {
  const auto* const driver = std::ranges::find(drivers, dialect, &Driver::dialect);
  ConnectorFactory* const family = driver == drivers.end() ? nullptr : driver->connector;
  if (family == postgres_connector) return postgres_naming;
  if (family == mysql_connector || dialect == "databricks" || dialect == "spark") return mysql_naming;
  if (dialect == "snowflake" || dialect == "oracle") return upper_case_naming;
  return dialect == "bigquery" || dialect == "clickhouse" ? escaped_naming : standard_naming;
}

std::vector<ListedTable> listed_tables(Connection& connection, std::string_view sql, const Interruption& interruption) {
  TextRows listing;
  connection.run(sql, listing, interruption);
  std::ranges::sort(listing.rows);
  std::vector<ListedTable> tables;
  tables.reserve(listing.rows.size());
  for (const auto& row : listing.rows) tables.push_back({row.at(0), row.at(1), to_upper(row.at(2)).contains("VIEW")});
  return tables;
}

TableSize size_in(const std::vector<std::vector<std::string>>& rows) {
  TableSize size;
  for (const std::vector<std::string>& row : rows) {
    size.rows = std::max(size.rows, number_in<double>(row[0]).value_or(0));
    const double values = number_in<double>(row[2]).value_or(0);
    if (values > 0) size.columns.push_back({row[1], values});
  }
  return size;
}

std::vector<std::vector<std::string>> keys_in(const std::vector<std::vector<std::string>>& rows) {
  std::map<std::string, std::vector<std::string>> keys;
  for (const auto& row : rows) keys[row.at(0)].push_back(row.at(1));
  return keys | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace steelyard
