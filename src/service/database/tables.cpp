// The operations that show a warehouse's own tables.
#include <fmt/format.h>

#include "authoring/survey.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "service/database/database.h"
#include "service/database/findings.h"
#include "service/page.h"

namespace steelyard {
namespace {

constexpr std::size_t max_columns_in_finding = 40;

Json table_card(const ListedTable& table) {
  return Json::object({{"name", table.name}})
      .set_unless_blank("schema", table.schema)
      .set("type", table.is_view ? "view" : "table");
}

/// The parts of a name as SQL would write it; none for a text that is no such name.
TableName parsed_table_name(std::string_view written) {
  Arena arena;
  TableName name;
  try {
    for (const sql::Identifier& part : sql::parse_source(written, arena).name) {
      name.parts.push_back({std::string(part.text), part.quoted});
    }
  } catch (const Error&) {
    return {};
  }
  return name;
}

std::vector<ListedTable> tables_in_schema(std::vector<ListedTable> tables, std::string_view schema) {
  if (schema.empty()) return tables;
  Suggestions schemas(schema);
  for (const ListedTable& table : tables) schemas.offer(table.schema);
  std::erase_if(tables, [&](const ListedTable& table) { return !same_name(table.schema, schema); });
  if (tables.empty()) throw schemas.attach_to({"unknown_table", fmt::format("No table is in '{}'.", excerpt(schema))});
  return tables;
}

/// `written` is a name as it is listed, or as SQL would write it.
const ListedTable& listed_table(const Survey& survey, std::string_view written, std::string_view schema) {
  const TableName parsed = parsed_table_name(written);
  if (schema.empty() && std::ranges::none_of(parsed.parts, &TableName::Part::quoted)) {
    return survey.table_named(written);
  }
  std::vector<std::string_view> parts;
  if (!schema.empty() && parsed.parts.size() < 2) parts.push_back(schema);
  for (const TableName::Part& part : parsed.parts) parts.push_back(part.text);
  if (parsed.parts.empty()) parts.push_back(written);
  const std::string name = join(parts, ".");
  try {
    return survey.table_named(name);
  } catch (Error& error) {
    // It would mend `name`, which is not the caller's own text.
    error.mend = {};
    throw;
  }
}

void add_keys(Json& response, const ListedTable& table, Survey& survey) {
  Json unique;
  Json foreign;
  for (const Constraint& key : survey.constraints()) {
    if (key.schema != table.schema || key.table != table.name) continue;
    if (key.kind == Constraint::Kind::PrimaryKey) response.set("primary_key", key.columns);
    if (key.kind == Constraint::Kind::Unique) unique.push(key.columns);
    if (key.kind != Constraint::Kind::ForeignKey) continue;
    foreign.push(Json::object({{"columns", key.columns}, {"to", survey.source_of({key.to_schema, key.to_table})}})
                     .set_unless_blank("to_columns", key.to_columns));
  }
  response.set_unless_blank("unique_keys", std::move(unique)).set_unless_blank("foreign_keys", std::move(foreign));
}

/// What a model says of the tables that its datasets read.
class ModelNotes {
 public:
  explicit ModelNotes(const Engine& engine) : snapshot_(engine.has_model() ? engine.snapshot() : nullptr) {
    if (!snapshot_) return;
    for (const Dataset& dataset : snapshot_->model->datasets) {
      if (!dataset.source.name.empty()) by_table_[dataset.source.name.back().text].push_back(&dataset);
    }
  }

  /// Adds descriptions where the warehouse has no comment. Returns the dataset's name, if there is one.
  std::string_view annotate(TableDetails& details) const {
    const Dataset* dataset = dataset_of(details.table);
    if (!dataset) return {};
    if (details.comment.empty()) details.comment = dataset->description;
    for (const FieldId id : dataset->fields) {
      const Field& field = (*snapshot_->model)[id];
      if (!field.expr || field.expr->kind != sql::Expr::Kind::Column) continue;
      for (ColumnDetails& column : details.columns) {
        if (column.comment.empty() && same_name(column.name, field.expr->text)) column.comment = field.description;
      }
    }
    return dataset->name;
  }

 private:
  const Dataset* dataset_of(const ListedTable& table) const {
    const auto* datasets = find(by_table_, table.name);
    if (!datasets) return nullptr;
    const auto found = std::ranges::find_if(*datasets, [&](const Dataset* dataset) {
      const std::span<const sql::Identifier> name = dataset->source.name;
      return name.size() == 1 || same_name(name[name.size() - 2].text, table.schema);
    });
    return found == datasets->end() ? nullptr : *found;
  }

  std::shared_ptr<const Snapshot> snapshot_;
  NameMap<std::vector<const Dataset*>> by_table_;
};

Json with_columns(Json response, const std::vector<ColumnDetails>& columns, const Call& call) {
  const auto card = [&](std::size_t i) {
    const ColumnDetails& column = columns[i];
    return Json::object({{"name", column.name}, {"type", column.type}})
        .set_unless_blank("not_null", column.is_required)
        .set_unless_blank("description", column.comment);
  };
  return with_page(std::move(response), "columns", columns.size(), card, call);
}

}  // namespace

Json list_tables(const Call& call) {
  Warehouse& warehouse = call.warehouse();
  const Survey survey(call.engine, warehouse, call.supervision);
  std::vector<ListedTable> tables = tables_in_schema(survey.tables(), call.text("schema_name"));
  if (!call.arguments["include_views"].is_null() && !call.flag("include_views")) {
    std::erase_if(tables, [](const ListedTable& table) { return table.is_view; });
  }
  const Json heading =
      Json::object({{"dialect", warehouse.dialect()}}).set_unless_blank("default_schema", survey.home_schema());
  return with_page(heading, "tables", tables.size(), [&](std::size_t i) { return table_card(tables[i]); }, call);
}

Json describe_table(const Call& call) {
  const std::string_view written = call.text("table_name");
  Survey survey(call.engine, call.warehouse(), call.supervision);
  // The listing does not reach into other catalogs.
  if (const TableName name = parsed_table_name(written); name.parts.size() == 3) {
    return with_columns(Json::object({{"name", written}}), survey.details(name), call);
  }
  const ListedTable& table = listed_table(survey, written, call.text("schema_name"));
  TableDetails details = survey.details({&table, 1}).front();
  // So that the warehouse says why it can't be read.
  if (details.columns.empty()) details.columns = survey.details(exact_name(table));

  const ModelNotes notes(call.engine);
  Json response = table_card(table).set_unless_blank("dataset", notes.annotate(details));
  response.set_unless_blank("description", details.comment);
  add_keys(response, table, survey);
  return with_columns(std::move(response), details.columns, call);
}

Json search_table(const Call& call) {
  Survey survey(call.engine, call.warehouse(), call.supervision);
  std::vector<TableDetails> tables = survey.details(survey.tables());

  const ModelNotes notes(call.engine);
  std::vector<knowledge::Entry> entries;
  for (TableDetails& details : tables) {
    const std::string_view dataset = notes.annotate(details);
    knowledge::Entry& entry = entries.emplace_back(details.table.name);
    entry.summary = fmt::format("{} {} {}", details.table.schema, dataset, details.comment);
    for (const ColumnDetails& column : details.columns) {
      entry.body += fmt::format("{} {}\n", column.name, column.comment);
    }
  }
  const auto card = [&](std::size_t i) {
    std::vector<std::string> columns;
    for (const ColumnDetails& column : tables[i].columns) columns.push_back(column.name);
    Json found = table_card(tables[i].table).set_unless_blank("description", tables[i].comment);
    if (columns.size() > max_columns_in_finding) {
      found.set("column_count", columns.size());
      columns.resize(max_columns_in_finding);
    }
    return found.set("columns", columns);
  };
  return findings("tables", entries, card, call);
}

}  // namespace steelyard
