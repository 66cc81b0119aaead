#include "authoring/survey.h"

#include <fmt/format.h>

#include "authoring/words.h"
#include "base/ascii.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "plan/lowering/tables.h"
#include "result/text_rows.h"
#include "sql/printer.h"
#include "warehouse/quoting.h"

namespace steelyard {
namespace {

constexpr std::string_view own_alias = "surveyed";
constexpr std::string_view rows_alias = "first_rows";

std::string as_written(sql::Identifier name) {
  return name.quoted || !parses_as_name(name.text) ? sql_name(name.text) : std::string(name.text);
}

}  // namespace

Survey::Survey(const Engine& engine, Warehouse& warehouse, const Supervision& supervision, std::int64_t max_rows)
    : engine_(engine),
      supervision_(supervision),
      permit_(engine),
      dialect_(sql::dialect_named(warehouse.dialect())),
      max_rows_(max_rows),
      connection_(warehouse.connect(interruption())),
      tables_(connection_->tables(interruption())),
      home_schema_(default_schema(*connection_, dialect_.name, interruption())) {}

const ListedTable& Survey::table_named(std::string_view name) const {
  std::vector<const ListedTable*> namesakes;
  Suggestions suggestions(name);
  for (const ListedTable& table : tables_) {
    const std::string source = source_of(table);
    const std::string full_name = fmt::format("{}.{}", table.schema, table.name);
    if (name == source || name == full_name || (name == table.name && table.schema == home_schema_)) return table;
    if (same_name(name, table.name) || same_name(name, full_name)) namesakes.push_back(&table);
    suggestions.offer(source, name.contains('.') ? full_name : table.name);
  }
  if (namesakes.size() == 1) return *namesakes.front();
  throw suggestions.attach_to(
      {"unknown_table",
       fmt::format("{} table is named '{}'.", namesakes.empty() ? "No" : "More than one", excerpt(name))});
}

std::vector<Constraint> Survey::constraints() {
  return declared_constraints(*connection_, dialect_.name, interruption());
}

std::vector<TableDetails> Survey::details(std::span<const ListedTable> tables) {
  return table_details(tables, dialect_.name, [this](std::string_view sql, RowSink& sink) { run(sql, sink); });
}

std::vector<ColumnDetails> Survey::details(const TableName& table) {
  return probed_columns(table, dialect_.name, [this](std::string_view sql, RowSink& sink) { run(sql, sink); });
}

std::string Survey::source_of(const ListedTable& table) const {
  const std::string name = as_written(identifier(table.name));
  const bool is_at_home = table.schema.empty() || table.schema == home_schema_;
  return is_at_home ? name : fmt::format("{}.{}", as_written(identifier(table.schema)), name);
}

std::string Survey::expression_of(std::string_view column) const {
  return as_written(identifier(column));
}

std::vector<Column> Survey::columns(const ListedTable& table) {
  TextRows result;
  run({.star = true,
       .from = table_of(table, own_alias),
       .where = {build_.call("=", {build_.integer(1), build_.integer(0)})}},
      result);
  return std::move(result.columns);
}

void Survey::read(const TableColumns& columns, std::int64_t rows, RowSink& sink) {
  run(first_rows(columns, std::min(rows, max_rows_)), sink);
}

std::int64_t Survey::count_rows(const ListedTable& table) {
  sql::Select ones{.columns = {{build_.integer(1), "one"}}, .from = table_of(table, own_alias), .limit = max_rows_ + 1};
  return std::stoll(
      rows_of({.columns = {{count_star(), "row_count"}}, .from = subquery(std::move(ones), rows_alias)})[0][0]);
}

bool Survey::is_key(const TableColumns& columns) {
  sql::Select faults = bounded(columns);
  sql::ExprList either = {build_.call(">", {count_star(), build_.integer(1)})};
  for (std::size_t i = 0; i < columns.names.size(); ++i) {
    faults.columns.push_back({numbered(i), build_.keep(fmt::format("key_{}", i + 1))});
    either.push_back(build_.call("=", {build_.call("COUNT", {numbered(i)}), build_.integer(0)}));
  }
  faults.grouped_columns = columns.names.size();
  faults.having = {build_.call("OR", either)};
  faults.limit = 1;
  return rows_of(std::move(faults)).empty();
}

Matches Survey::matches(const TableColumns& from, const TableColumns& to) {
  sql::Select select = bounded(from);
  sql::Join join{sql::Join::Kind::Left, table_of(to.table, "target")};
  const auto target = [&](std::size_t i) { return build_.column("target", identifier(to.names[i])); };
  for (std::size_t i = 0; i < from.names.size(); ++i) {
    join.on.push_back(build_.call("=", {numbered(i), target(i)}));
    select.where.push_back(build_.call("IS NOT NULL", {numbered(i)}));
  }
  select.joins.push_back(std::move(join));
  select.columns = {{count_star(), "row_count"}, {build_.call("COUNT", {target(0)}), "match_count"}};
  const std::vector<std::string> counts = rows_of(std::move(select))[0];
  return {std::stoll(counts[0]), std::stoll(counts[0]) - std::stoll(counts[1])};
}

std::vector<std::string> Survey::values(const TableColumns& column, std::int64_t most) {
  sql::Select select = bounded(column);
  select.distinct = true;
  select.columns = {{numbered(0), "found"}};
  select.where = {build_.call("IS NOT NULL", {numbered(0)})};
  select.limit = most;
  std::vector<std::string> found;
  for (std::vector<std::string>& row : rows_of(std::move(select))) found.push_back(std::move(row[0]));
  return found;
}

Interruption Survey::interruption() const {
  Interruption limit{supervision_.cancellation};
  if (const auto timeout = engine_.options().execute_timeout) {
    limit.deadline = std::chrono::steady_clock::now() + *timeout;
  }
  return limit;
}

void Survey::run(sql::Select select, RowSink& sink) {
  run(sql::print(sql::Statement{.select = std::move(select)}, dialect_), sink);
}

void Survey::run(std::string_view sql, RowSink& sink) {
  if (supervision_.on_statement) supervision_.on_statement(sql);
  connection_->run(sql, sink, interruption());
}

std::vector<std::vector<std::string>> Survey::rows_of(sql::Select select) {
  TextRows result;
  run(std::move(select), result);
  return std::move(result.rows);
}

sql::Identifier Survey::identifier(std::string_view name) const {
  using enum sql::Dialect::Case;
  const sql::Dialect::Case folding = dialect_.names.unquoted_case;
  const bool is_word = !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_identifier_character);
  return {name, !is_word || (folding != Kept && name != (folding == Lower ? to_lower(name) : to_upper(name)))};
}

sql::Table Survey::table_of(const ListedTable& table, std::string_view alias) {
  return {alias, sql::parse_source(build_.keep(source_of(table)), arena_)};
}

sql::Select Survey::first_rows(const TableColumns& columns, std::int64_t rows) {
  sql::Select select{.from = table_of(columns.table, own_alias), .limit = rows};
  for (const std::string& name : columns.names) {
    select.columns.push_back({build_.column(own_alias, identifier(name)), numbered(select.columns.size())->text});
  }
  return select;
}

const sql::Expr* Survey::numbered(std::size_t column) {
  return build_.column(rows_alias, {build_.keep(fmt::format("column_{}", column + 1))});
}

sql::Select Survey::bounded(const TableColumns& columns) {
  return {.from = subquery(first_rows(columns, max_rows_), rows_alias)};
}

}  // namespace steelyard
