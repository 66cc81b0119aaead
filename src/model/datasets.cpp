// Resolves what datasets and relationships say about fields: keys, join columns, time fields, filters and policies.
#include <fmt/format.h>

#include "base/arguments.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/draft.h"

namespace steelyard {
namespace {

/// Each name is a field, else a physical column.
Key key_of(Draft& draft, DatasetId dataset, const Json& names, std::string_view label) {
  Key key;
  for (std::string_view name : draft.texts(names, label)) {
    const bool is_quoted = name.size() > 2 && name.starts_with('"') && name.ends_with('"');
    if (is_quoted) name = name.substr(1, name.size() - 2);
    if (name.empty()) refuse_kind(names, fmt::format("`{}`", label), "a list of names");
    const FieldId* declared = find(draft.model[dataset].fields_by_name, name);
    key.push_back(declared ? *declared : draft.column(dataset, {name, is_quoted}));
    const Field& field = draft.model[key.back()];
    if (field.fault) throw InheritedFault{field.fault};
    if (!field.is_local || field.is_windowed) {
      throw Error("invalid_value", fmt::format("`{}` names '{}', which reads other rows than its own.", label, name))
          .at_line(names.line());
    }
  }
  return key;
}

bool covers_a_key(const Key& columns, const Dataset& dataset) {
  return std::ranges::any_of(dataset.keys, [&](const Key& key) {
    return std::ranges::all_of(key, [&](FieldId field) { return std::ranges::contains(columns, field); });
  });
}

void read_time_field(Draft& draft, Dataset& dataset, const Json& setting) {
  Model& model = draft.model;
  if (setting.is_null()) {
    const auto is_time = [&](FieldId field) { return model[field].is_time; };
    if (std::ranges::count_if(dataset.fields, is_time) == 1) {
      dataset.time_field = *std::ranges::find_if(dataset.fields, is_time);
    }
    return;
  }
  if (setting.is_object()) check_keys(setting, "name granularity", "invalid_extension");
  const std::string_view name = draft.text(setting.is_object() ? required(setting, "name") : setting, "time_dimension");
  const FieldId* field = find(dataset.fields_by_name, name);
  if (!field) {
    Suggestions suggestions(name);
    for (const FieldId other : dataset.fields) suggestions.offer(model[other].name);
    throw suggestions
        .attach_to({"unknown_dimension", fmt::format("`time_dimension` names no field of it: '{}'.", name)})
        .at_line(setting.line());
  }
  dataset.time_field = *field;
  model[*field].is_time = true;
  if (const std::optional<Grain> grain = stored_grain(setting["granularity"])) model[*field].stored_grain = grain;
}

const sql::Expr* read_condition(Draft& draft, DatasetId id, const Json& expression, bool takes_parameters) {
  const Parsed parsed = draft.parse(expression);
  const sql::Expr* condition = nullptr;
  draft.guard(draft.model[id], [&] { condition = bind_row_condition(draft, id, parsed, takes_parameters); }, &parsed);
  return condition;
}

void read_filter(Draft& draft, DatasetId id, const Json& filter) {
  for (const auto& [key, value, line] : filter.members()) {
    if (key == "expression" || key == "name" || key == "description" || (key == "scope" && value.text() == "dataset")) {
      continue;
    }
    throw Error("unsupported_metric", fmt::format("Steelyard can't apply a filter with `{}: {}`.", key, value.text()))
        .at_line(line);
  }
  const Json& expression = filter.is_object() ? required(filter, "expression") : filter;
  if (const sql::Expr* condition = read_condition(draft, id, expression, false)) {
    sql::split_terms(condition, draft.model[id].filters);
  }
}

void read_policy(Draft& draft, DatasetId id, const Json& policy) {
  draft.model.is_governed = true;
  if (!policy.is_object()) refuse_kind(policy, "A policy", "an object with `rows`");
  check_keys(policy, "name description rows exempt_roles propagate", "invalid_extension");
  draft.model[id].policies.push_back({
      .name = policy.find("name") ? draft.text(policy["name"], "name") : draft.model[id].name,
      .rows = read_condition(draft, id, required(policy, "rows"), true),
      .exempt_roles = draft.texts(policy["exempt_roles"], "exempt_roles"),
      .propagates = flag(policy["propagate"], "propagate", true),
  });
}

void read_join_columns(Draft& draft, Relationship& relationship, const Json& node) {
  const Dataset& one = draft.model[relationship.to];
  relationship.from_columns = key_of(draft, relationship.from, required(node, "from_columns"), "from_columns");
  relationship.to_columns = key_of(draft, relationship.to, required(node, "to_columns"), "to_columns");
  if (relationship.from_columns.size() != relationship.to_columns.size()) {
    throw Error("invalid_value",
                fmt::format("`from_columns` {} and `to_columns` {} differ in length.",
                            excerpt(node["from_columns"].dump()), excerpt(node["to_columns"].dump())),
                "List the columns in matching pairs.")
        .at_line(node["to_columns"].line());
  }
  relationship.is_one_to_one = covers_a_key(relationship.from_columns, draft.model[relationship.from]);
  if (!one.keys.empty() && !covers_a_key(relationship.to_columns, one)) {
    draft.warn(relationship,
               Error("not_a_key",
                     fmt::format("`to_columns` {} cover no key of '{}'.", excerpt(node["to_columns"].dump()), one.name),
                     "If they are unique, list them in its `unique_keys`. If not, swap `from` and `to`.")
                   .at_line(node["to_columns"].line()));
  }
}

}  // namespace

void define_datasets(Draft& draft) {
  for (const DatasetId id : ids<DatasetId>(draft.datasets.size())) {
    Dataset& dataset = draft.model[id];
    const auto& [node, settings] = draft.datasets[std::to_underlying(id)];
    const auto add_key = [&](const Json& names, std::string_view label) {
      draft.guard(dataset, [&] {
        if (!names.is_blank()) dataset.keys.push_back(key_of(draft, id, names, label));
      });
    };
    add_key((*node)["primary_key"], "primary_key");
    for (const Json& names : one_or_many((*node)["unique_keys"])) add_key(names, "unique_keys");
    draft.guard(dataset, [&] { read_time_field(draft, dataset, settings["time_dimension"]); });
    for (const Json& filter : one_or_many(settings["filters"]))
      draft.guard(dataset, [&] { read_filter(draft, id, filter); });
    for (const Json& policy : one_or_many(settings["policies"]))
      draft.guard(dataset, [&] { read_policy(draft, id, policy); });
  }
}

void define_relationships(Draft& draft) {
  for (const RelationshipId id : ids<RelationshipId>(draft.relationships.size())) {
    Relationship& relationship = draft.model[id];
    const auto& [node, settings] = draft.relationships[std::to_underlying(id)];
    if (!node) continue;
    draft.guard(relationship, [&] { read_join_columns(draft, relationship, *node); });
    draft.guard(relationship, [&] {
      const Json& type = settings["join_type"];
      relationship.is_inner = same_name(type.text(), "inner");
      if (!type.is_null() && !relationship.is_inner && !same_name(type.text(), "left")) {
        refuse_kind(type, "`join_type`", "left or inner");
      }
    });
  }
}

}  // namespace steelyard
