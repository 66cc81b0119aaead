#include "warehouse/driver.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/suggestions.h"
#include "base/text.h"
#include "result/text_rows.h"

namespace steelyard {
namespace {

constexpr std::array drivers = {
    Driver{"duckdb", "duckdb", duckdb_connector},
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

}  // namespace steelyard
