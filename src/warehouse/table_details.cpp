#include "warehouse/table_details.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "result/text_rows.h"
#include "warehouse/driver.h"

namespace steelyard {
namespace {

/// A table that the catalog lacks costs a query of its own.
constexpr int max_probed_tables = 200;

/// Its rows are a schema, a table, the table's comment, a column, its type, NO if it can't be NULL, and its comment.
struct CatalogQuery {
  std::string_view dialects;
  /// Up to and including a WHERE clause.
  std::string_view text;
  std::string_view schema;
  std::string_view table;
  std::string_view position;
};

constexpr auto catalog_queries = std::to_array<CatalogQuery>({
    {"duckdb",
     "SELECT c.schema_name, c.table_name, COALESCE(t.comment, v.comment), c.column_name, c.data_type,"
     " IF(c.is_nullable, 'YES', 'NO'), c.comment FROM duckdb_columns() c"
     " LEFT JOIN duckdb_tables() t ON t.table_oid = c.table_oid LEFT JOIN duckdb_views() v ON v.view_oid = c.table_oid"
     " WHERE NOT c.internal",
     "c.schema_name", "c.table_name", "c.column_index"},
    {"sqlite",
     "SELECT 'main', t.name, NULL, c.name, c.type, IIF(c.\"notnull\", 'NO', 'YES'), NULL"
     " FROM sqlite_schema t JOIN pragma_table_xinfo(t.name) c WHERE t.type IN ('table', 'view') AND c.hidden <> 1",
     "'main'", "t.name", "c.cid"},
    {"postgres redshift hologres gaussdb dws",
     "SELECT n.nspname, t.relname, obj_description(t.oid, 'pg_class'), c.attname, format_type(c.atttypid, c.atttypmod),"
     " CASE WHEN c.attnotnull THEN 'NO' END, col_description(t.oid, c.attnum) FROM pg_class t"
     " JOIN pg_namespace n ON n.oid = t.relnamespace JOIN pg_attribute c ON c.attrelid = t.oid"
     " WHERE t.relkind IN ('r', 'p', 'f', 'v', 'm') AND c.attnum > 0 AND NOT c.attisdropped",
     "n.nspname", "t.relname", "c.attnum"},
    {"mysql tidb starrocks doris",
     "SELECT c.table_schema, c.table_name, NULLIF(t.table_comment, 'VIEW'), c.column_name, c.column_type,"
     " c.is_nullable, c.column_comment FROM information_schema.columns c JOIN information_schema.tables t"
     " ON t.table_schema = c.table_schema AND t.table_name = c.table_name WHERE TRUE",
     "c.table_schema", "c.table_name", "c.ordinal_position"},
    {"snowflake databricks",
     "SELECT c.table_schema, c.table_name, t.comment, c.column_name, c.data_type, c.is_nullable, c.comment"
     " FROM information_schema.columns c JOIN information_schema.tables t"
     " ON t.table_schema = c.table_schema AND t.table_name = c.table_name WHERE TRUE",
     "c.table_schema", "c.table_name", "c.ordinal_position"},
    {"trino bigquery",
     "SELECT table_schema, table_name, '', column_name, data_type, is_nullable, '' FROM INFORMATION_SCHEMA.COLUMNS"
     " WHERE TRUE",
     "table_schema", "table_name", "ordinal_position"},
    {"clickhouse", "SELECT database, table, '', name, type, '', comment FROM system.columns WHERE TRUE", "database",
     "table", "position"},
});

std::string string_in(std::string_view dialect, std::string_view text) {
  const Naming naming = naming_in(dialect);
  const bool has_escapes = naming.quote == '`' || dialect == "snowflake" || dialect == "redshift";
  return sql_name(text, {.quote = '\'', .has_escapes = has_escapes});
}

/// False where it fails as the warehouse may for want of a permission, or over one broken view.
bool succeeds(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (error.code != "warehouse_error") throw;
    return false;
  }
}

void read_catalog(std::vector<TableDetails>& details, std::string_view dialect, const QueryRunner& run) {
  const auto* query = std::ranges::find_if(
      catalog_queries, [&](const CatalogQuery& known) { return has_word(known.dialects, dialect); });
  if (query == catalog_queries.end()) return;

  std::map<std::pair<std::string_view, std::string_view>, TableDetails*> by_name;
  std::vector<std::string> schemas;
  for (TableDetails& each : details) {
    by_name[{each.table.schema, each.table.name}] = &each;
    const std::string schema = string_in(dialect, each.table.schema);
    if (!std::ranges::contains(schemas, schema)) schemas.push_back(schema);
  }
  std::string sql = fmt::format("{} AND {} IN ({})", query->text, query->schema, join(schemas, ", "));
  if (details.size() == 1) sql += fmt::format(" AND {} = {}", query->table, string_in(dialect, details[0].table.name));

  TextRows found;
  if (!succeeds([&] { run(fmt::format("{} ORDER BY {}", sql, query->position), found); })) return;
  // Apart from `details`, since a second reading must replace the first.
  std::map<TableDetails*, std::vector<ColumnDetails>> columns;
  for (std::vector<std::string>& row : found.rows) {
    const auto table = by_name.find({row.at(0), row.at(1)});
    if (table == by_name.end()) continue;
    table->second->comment = std::move(row.at(2));
    columns[table->second].push_back(
        {std::move(row.at(3)), std::move(row.at(4)), row.at(5) == "NO", std::move(row.at(6))});
  }
  for (auto& [table, listed] : columns) table->columns = std::move(listed);
}

}  // namespace

std::vector<TableDetails> table_details(std::span<const ListedTable> tables, std::string_view dialect,
                                        const QueryRunner& run) {
  std::vector<TableDetails> details;
  for (const ListedTable& table : tables) details.push_back({table});
  if (details.empty()) return details;
  read_catalog(details, dialect, run);

  int probed = 0;
  for (TableDetails& each : details) {
    if (!each.columns.empty() || ++probed > max_probed_tables) continue;
    succeeds([&] { each.columns = probed_columns(exact_name(each.table), dialect, run); });
  }
  // A folder's file enters DuckDB's catalog when a query first names it.
  if (probed > 0 && dialect == "duckdb") read_catalog(details, dialect, run);
  return details;
}

std::vector<ColumnDetails> probed_columns(const TableName& table, std::string_view dialect, const QueryRunner& run) {
  TextRows none;
  run(fmt::format("SELECT * FROM {} WHERE 1 = 0", sql_table(table, naming_in(dialect))), none);
  std::vector<ColumnDetails> columns;
  columns.reserve(none.columns.size());
  for (Column& column : none.columns) columns.push_back({std::move(column.name), std::string(name_of(column.type))});
  return columns;
}

TableName exact_name(const ListedTable& table) {
  TableName name;
  if (!table.schema.empty()) name.parts.push_back({table.schema, true});
  name.parts.push_back({table.name, true});
  return name;
}

}  // namespace steelyard
