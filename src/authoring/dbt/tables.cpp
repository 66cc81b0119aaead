#include "authoring/dbt/tables.h"

#include <algorithm>

#include "authoring/edits/settings.h"
#include "base/text.h"
#include "model/paths.h"
#include "warehouse/quoting.h"

namespace steelyard::dbt {
namespace {

/// Whether a field of the column's name means something else than the column.
bool is_hidden(const Table& table, const sql::Syntax& column) {
  const Attribute* namesake = table.find(to_lower(column.text));
  if (!namesake) return false;
  return namesake->is_compared ||
         (column.quoted ? namesake->expr != column.written : !same_name(namesake->expr, column.text));
}

std::string quoted_if_needed(const std::string& name, bool keeps_case) {
  const std::string judged = keeps_case ? name : to_lower(name);
  return judged.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos ? name : sql_name(name);
}

Json node_of(const ModelObject& object, std::string_view name) {
  Json node = Json::object({{"name", name}});
  node.members().append_range(object.definition.members());
  for (const Json::Member& setting : object.settings.members()) set_setting(node, setting.key, setting.value);
  return node;
}

}  // namespace

void Remarks::note_division(const ModelObject& object, const Sql& sql) {
  if (!sql.may_divide_integers) return;
  differences.push_back(
      {object.kind, object.name, "Its `/` keeps the fraction, which the warehouse drops if both sides are integers."});
}

ModelObject described(std::string_view kind, std::string name, const Named& named) {
  ModelObject object{std::string(kind), std::move(name)};
  object.definition.set_unless_blank("description", named.description);
  std::string label = to_lower(named.label);
  std::ranges::replace(label, ' ', '_');
  if (!label.empty() && label != named.name) {
    object.definition.set("ai_context", Json::object({{"synonyms", Json::array({named.label})}}));
  }
  return object;
}

Json document_of(std::string_view model_name, const Objects& objects) {
  std::map<std::string_view, Json> fields;
  for (const ModelObject& object : objects) {
    const std::string_view name = object.name;
    const std::size_t dot = name.find('.');
    if (object.kind == "field") fields[name.substr(0, dot)].push(node_of(object, name.substr(dot + 1)));
  }
  Json document = Json::object({{"name", model_name}});
  for (const std::string_view kind : {"dataset", "relationship", "metric"}) {
    Json list;
    for (const ModelObject& object : objects) {
      if (object.kind != kind) continue;
      list.push(node_of(object, object.name));
      if (kind == "dataset") list.items().back().set_unless_blank("fields", fields[object.name]);
    }
    document.set_unless_blank(fmt::format("{}s", kind), std::move(list));
  }
  return document;
}

Tables::Tables(const Project& project, const WarehouseSql& sql, const Schemas& schemas, Remarks& remarks)
    : project_(project), sql_(sql), remarks_(remarks) {
  for (const Table& table : project.tables) add_dataset(table, schemas);
  for (const Join& join : project.joins) add_relationship(join);
  for (ModelObject& object : objects_) {
    if (object.kind == "dataset") add_keys(object);
  }
  const ModelFile file{.text = document_of("tables", objects_).dump()};
  const Reading reading = read_models({&file, 1});
  if (const auto fault = std::ranges::find_if(reading.issues, &Issue::is_error); fault != reading.issues.end()) {
    throw Error("invalid_manifest", fmt::format("The semantic models don't make a valid model. {}", fault->message));
  }
  model_ = reading.models.front();
}

std::string Tables::source_of(const Table& table, const Schemas& schemas) const {
  const auto schema_of = [&](const Table& one) {
    const auto mapped = schemas.find(one.schema);
    return mapped == schemas.end() ? "" : mapped->second;
  };
  for (const Table& other : project_.tables) {
    if (!same_name(other.alias, table.alias) || other.schema == table.schema || schema_of(other) != schema_of(table)) {
      continue;
    }
    throw Error("invalid_usage",
                fmt::format("The schemas {} and {} both have a table {}.", table.schema, other.schema, table.alias),
                fmt::format("Say where one of them is, as in --schema {}=NAME.", other.schema));
  }
  // Snowflake reads a bare name in upper case, and the others in lower case or in any.
  const bool is_forced = table.is_quoted && sql_.dialect() == "snowflake";
  const std::string name = is_forced ? sql_name(table.alias) : quoted_if_needed(table.alias, table.is_quoted);
  return schema_of(table).empty() ? name : fmt::format("{}.{}", schema_of(table), name);
}

void Tables::add_dataset(const Table& table, const Schemas& schemas) {
  const std::size_t position = objects_.size();
  objects_.push_back(described("dataset", table.name, table));
  objects_.back().definition.set("source", source_of(table, schemas));
  for (const Attribute& attribute : table.attributes) {
    try {
      add_field(table, attribute);
    } catch (const Error& error) {
      remarks_.left_out.push_back(
          {attribute.is_entity() ? "entity" : "dimension", table.name + '.' + attribute.name, error.message});
    }
  }
  if (has_field(table.name, table.default_time)) objects_[position].settings.set("time_dimension", table.default_time);
}

void Tables::add_field(const Table& table, const Attribute& attribute) {
  ModelObject field = described("field", table.name + '.' + attribute.name, attribute);
  Sql sql = sql_.read(attribute.expr, [&](const sql::Syntax& name) {
    const bool is_bare = same_name(name.text, attribute.name) || !is_hidden(table, name);
    return Sql{fmt::format("{}{}", is_bare ? "" : "source.", name.written)};
  });
  if (attribute.is_compared) sql = sql_.truncate(sql, attribute.granularity);
  field.definition.set("expression", sql_.expression(sql));
  std::string datatype = attribute.is_compared ? "" : attribute.datatype;
  std::erase(datatype, '_');
  field.definition.set_unless_blank("datatype", name_of(type_named(datatype).value_or(Type::Unknown)));
  if (attribute.type == "time") field.definition.set("dimension", Json::object({{"is_time", true}}));
  if (std::ranges::contains(grain_names, attribute.granularity)) {
    field.settings.set("time_granularity", attribute.granularity);
  }
  remarks_.note_division(field, sql);
  fields_.insert(field.name);
  objects_.push_back(std::move(field));
}

void Tables::add_relationship(const Join& join) {
  const Table& to = project_.table(join.to);
  const auto is_in_both = [&](const std::string& one) { return has_field(join.from, one) && has_field(join.to, one); };
  const bool is_dated = !join.at.empty();
  if (!std::ranges::all_of(join.on, is_in_both) ||
      (is_dated &&
       !(has_field(join.from, join.at) && has_field(to.name, to.valid_from) && has_field(to.name, to.valid_until)))) {
    remarks_.left_out.push_back({"join", join.name, "It goes by an entity or a dimension that is left out."});
    return;
  }
  ModelObject& relationship = objects_.emplace_back("relationship", join.name);
  relationship.definition.set("from", join.from)
      .set("to", join.to)
      .set("from_columns", join.on)
      .set("to_columns", join.on);
  if (is_dated) {
    relationship.settings.set("valid",
                              Json::object({{"at", join.at}, {"from", to.valid_from}, {"until", to.valid_until}}));
  }
  joins_.push_back(&join);
}

/// An entity that is joined with a partition is unique only within it.
void Tables::add_keys(ModelObject& dataset) const {
  const Table& table = project_.table(dataset.name);
  Json others;
  for (const Attribute& entity : table.attributes) {
    if (!entity.is_key() || !has_field(table.name, entity.name) || entity.type == "natural" ||
        !table.valid_from.empty()) {
      continue;
    }
    std::vector<Json> keys;
    for (const Join* join : joins_) {
      if (join->to == table.name && join->on.front() == entity.name) add_once(keys, Json(join->on));
    }
    if (keys.empty()) keys.push_back(Json::array({entity.name}));
    for (Json& key : keys) {
      if (entity.type == "primary" && !dataset.definition.find("primary_key")) {
        dataset.definition.set("primary_key", std::move(key));
      } else {
        others.push(std::move(key));
      }
    }
  }
  dataset.definition.set_unless_blank("unique_keys", std::move(others));
}

bool Tables::has_field(std::string_view table, std::string_view attribute) const {
  return fields_.contains(fmt::format("{}.{}", table, attribute));
}

Sql Tables::field(const Table& home, const Joins& path, std::string_view attribute) const {
  const std::string& owner = path.empty() ? home.name : path.back()->to;
  const std::string name = fmt::format("{}.{}", owner, attribute);
  if (!fields_.contains(name)) leave_out(fmt::format("It needs '{}', which is missing or left out.", excerpt(name)));
  if (path.empty()) return {name};

  Path wanted;
  for (const Join* join : path) wanted.push_back({model_->relationships_by_name.at(join->name)});
  PathRequest request{
      .from = model_->datasets_by_name.at(home.name), .to = model_->datasets_by_name.at(owner), .up_only = true};
  if (best_paths(*model_, request) == std::vector<Path>{wanted}) return {name};
  request.role = wanted.back().relationship;
  if (best_paths(*model_, request) == std::vector<Path>{wanted}) {
    return {fmt::format("{}.{}", path.back()->name, attribute)};
  }
  leave_out(
      fmt::format("Several paths lead from '{}' to '{}', and a metric can name only the last step.", home.name, name));
}

Sql Tables::column(const Table& table, const sql::Syntax& name, Objects& helpers) {
  const auto is_that_column = [&](const Attribute& one) { return one.expr == name.written && !one.is_compared; };
  if (const auto field = std::ranges::find_if(table.attributes, is_that_column); field != table.attributes.end()) {
    return {fmt::format("{}.{}", table.name, field->name)};
  }
  if (!is_hidden(table, name)) return {fmt::format("{}.{}", table.name, name.written)};
  ModelObject& helper = helpers.emplace_back("field", fmt::format("{}.{}__column", table.name, to_lower(name.text)));
  helper.definition.set("expression", fmt::format("source.{}", name.written));
  return {helper.name};
}

}  // namespace steelyard::dbt
