#include "warehouse/driver.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "base/suggestions.h"
#include "base/text.h"
#include "result/text_rows.h"

namespace steelyard {
namespace {

constexpr std::array drivers = {
    Driver{"duckdb", "duckdb", duckdb_connector, standard_naming},
    Driver{"sqlite", "sqlite", sqlite_connector, standard_naming},
    Driver{"postgres", "postgres", postgres_connector, postgres_naming},
    Driver{"postgresql", "postgres", postgres_connector, postgres_naming},
    Driver{"redshift", "redshift", postgres_connector, postgres_naming},
    Driver{"hologres", "hologres", postgres_connector, postgres_naming},
    Driver{"gaussdb", "gaussdb", postgres_connector, postgres_naming},
    Driver{"dws", "dws", postgres_connector, postgres_naming},
    Driver{"mysql", "mysql", mysql_connector, mysql_naming},
    Driver{"mariadb", "mysql", mysql_connector, mysql_naming},
    Driver{"tidb", "tidb", mysql_connector, mysql_naming},
    Driver{"starrocks", "starrocks", mysql_connector, mysql_naming},
    Driver{"doris", "doris", mysql_connector, mysql_naming},
};

}  // namespace

const Driver& driver_for(std::string_view type, std::string_view connection) {
  const auto* const found = std::ranges::find(drivers, type, &Driver::type);
  if (found != drivers.end()) return *found;

  Suggestions suggestions(type);
  for (const Driver& driver : drivers) suggestions.offer(driver.type);
  const std::string fault = type.empty() ? "no `type`" : fmt::format("the unknown type '{}'", excerpt(type));
  throw Error("invalid_connection", fmt::format("The connection '{}' has {}.", connection, fault),
              "docs/connections.md lists the types.")
      .with_candidates(suggestions.candidates());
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

std::vector<std::vector<std::string>> keys_in(const std::vector<std::vector<std::string>>& rows) {
  std::map<std::string, std::vector<std::string>> keys;
  for (const auto& row : rows) keys[row.at(0)].push_back(row.at(1));
  return keys | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace steelyard
