#include "service/database/database.h"

#include "service/schemas.h"

namespace steelyard {
namespace {

Json rehearse_on_warehouse(const Call& call) {
  return call.warehouse().name();
}

}  // namespace

std::vector<Operation> database_operations() {
  using namespace schemas;
  constexpr Parameter connection = {"connection", text};
  constexpr Parameter limit = {"limit", integer, {}, Unlisted};
  constexpr Parameter offset = {"offset", integer};
  constexpr Parameter words = {"query_text", text, "Some words", Required};
  constexpr Parameter top = {"top_n", integer, "5 by default"};
  return {
      {.name = "list_tables",
       .toolset = "database",
       .command = "list tables",
       .description = "List the database's tables and views, and name its SQL dialect.",
       .parameters = {{"schema_name", text}, {"include_views", boolean, {}, Unlisted}, limit, offset, connection},
       .handler = list_tables,
       .rehearsal = rehearse_on_warehouse,
       .listing = "tables",
       .bypasses_policies = true,
       .also_in = "architect"},
      {.name = "describe_table",
       .toolset = "database",
       .command = "describe-table",
       .description = "Show a table's columns, types, keys and comments.",
       .parameters = {{"table_name", text, "table or schema.table", Required},
                      {"schema_name", text, {}, Unlisted},
                      limit,
                      offset,
                      connection},
       .handler = describe_table,
       .rehearsal = rehearse_on_warehouse,
       .listing = "columns",
       .bypasses_policies = true},
      {.name = "search_table",
       .toolset = "database",
       .command = "search-table",
       .description = "Find tables by the words in their names, columns and comments.",
       .parameters = {words, top, connection},
       .handler = search_table,
       .rehearsal = rehearse_on_warehouse,
       .listing = "tables",
       .bypasses_policies = true},
      {.name = "read_query",
       .toolset = "database",
       .command = "read-query",
       .description = "Run one SELECT, in the database's own dialect. Where a defined metric fits, use that instead.",
       .parameters = {{"sql", text, {}, Required}, {"row_limit", integer, "500 by default, 5000 at most"}, connection},
       .handler = read_query,
       .rehearsal = rehearse_read_query,
       .listing = "rows",
       .bypasses_policies = true},
      {.name = "search_metrics",
       .toolset = "database",
       .command = "search-metrics",
       .description = "Find defined metrics by their names, descriptions and definitions.",
       .parameters = {words, top},
       .handler = search_metrics,
       .listing = "metrics"},
      {.name = "search_reference_sql",
       .toolset = "database",
       .command = "search-reference-sql",
       .description = "Find queries that the team has written, to adapt them.",
       .parameters = {words, top},
       .handler = search_reference_sql,
       .listing = "queries",
       .bypasses_policies = true},
      {.name = "search_document",
       .toolset = "database",
       .command = "search-document",
       .description = "Find passages in the team's documents.",
       .parameters = {words, top},
       .handler = search_document,
       .listing = "passages",
       .bypasses_policies = true},
  };
}

}  // namespace steelyard
