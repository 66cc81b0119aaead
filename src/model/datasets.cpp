// Resolves what datasets and relationships say about fields: keys, join columns, time fields, filters and policies.
#include <fmt/format.h>

#include "base/arguments.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/draft.h"

namespace steelyard {
namespace {

/// Rows are matched by what is stored, so an encoded date joins as its text or number.
Key key_of(Draft& draft, DatasetId dataset, const Json& names, std::string_view label) {
  Key key;
  for (const Json& name : one_or_many(names)) {
    const FieldId field = field_or_column(draft, dataset, name, label);
    const std::optional<Encoding>& encoding = draft.model[field].encoding;
    key.push_back(encoding ? encoding->stored : field);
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

/// Each field learns of every other that a chain of pairs makes the same dimension.
void pair_twins(Draft& draft, const Relationship& relationship, const Json& node) {
  for (std::size_t i = 0; i < relationship.from_columns.size(); ++i) {
    std::vector<FieldId> all;
    for (const auto& [dataset, key] :
         {std::pair(relationship.from, "from_columns"), std::pair(relationship.to, "to_columns")}) {
      const FieldId field = field_or_column(draft, dataset, one_or_many(node[key])[i], key);
      add_once(all, field);
      for (const FieldId twin : draft.model[field].twins) add_once(all, twin);
    }
    for (const FieldId field : all) {
      draft.model[field].twins = all;
      std::erase(draft.model[field].twins, field);
    }
  }
}

Validity read_validity(Draft& draft, const Relationship& relationship, const Json& valid) {
  check_keys(valid, valid.find("through") ? "at from through" : "at from until", "invalid_extension");
  const std::string_view end = valid.find("through") ? "through" : "until";
  return {field_or_column(draft, relationship.from, required(valid, "at"), "at"),
          field_or_column(draft, relationship.to, required(valid, "from"), "from"),
          field_or_column(draft, relationship.to, required(valid, end), end), end == "through"};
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
  if (relationship.is_many_to_many) {
    pair_twins(draft, relationship, node);
    return;
  }
  relationship.is_one_to_one = covers_a_key(relationship.from_columns, draft.model[relationship.from]);
  if (!one.keys.empty() && !relationship.validity && !covers_a_key(relationship.to_columns, one)) {
    draft.warn(relationship,
               Error("not_a_key",
                     fmt::format("`to_columns` {} cover no key of '{}'.", excerpt(node["to_columns"].dump()), one.name),
                     "If they are unique, list them in its `unique_keys`. If not, swap `from` and `to`.")
                   .at_line(node["to_columns"].line()));
  }
}

}  // namespace

FieldId field_or_column(Draft& draft, DatasetId dataset, const Json& name, std::string_view key) {
  std::string_view text = draft.text(name, key);
  const bool is_quoted = text.size() > 2 && text.starts_with('"') && text.ends_with('"');
  if (is_quoted) text = text.substr(1, text.size() - 2);
  if (text.empty()) refuse_setting(name, key, "a name");
  const FieldId* declared = find(draft.model[dataset].fields_by_name, text);
  if (!declared) return draft.column(dataset, {text, is_quoted});

  const Field& field = draft.model[*declared];
  if (field.fault) throw InheritedFault{field.fault};
  if (field.is_local && !field.is_windowed) return *declared;
  throw Error("invalid_value", fmt::format("`{}` names '{}', which reads other rows than its own.", key, text))
      .at_line(name.line());
}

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
    for (const Json& filter : one_or_many(settings["filters"])) {
      draft.guard(dataset, [&] { read_filter(draft, id, filter); });
    }
    for (const Json& policy : one_or_many(settings["policies"])) {
      draft.guard(dataset, [&] { read_policy(draft, id, policy); });
    }
  }
}

void define_relationships(Draft& draft) {
  for (const RelationshipId id : ids<RelationshipId>(draft.relationships.size())) {
    Relationship& relationship = draft.model[id];
    const auto& [node, settings] = draft.relationships[std::to_underlying(id)];
    if (!node) continue;
    draft.guard(relationship, [&] {
      if (const Json* valid = settings.find("valid")) {
        relationship.validity = read_validity(draft, relationship, *valid);
      }
    });
    draft.guard(relationship, [&] { relationship.has_integrity = flag(settings["integrity"], "integrity", false); });
    draft.guard(relationship, [&] { read_join_columns(draft, relationship, *node); });
    draft.guard(relationship, [&] {
      const Json& type = settings["join_type"];
      relationship.is_inner = same_name(type.text(), "inner");
      draft.model.has_inner_joins |= relationship.is_inner;
      if (!type.is_null() && !relationship.is_inner && !same_name(type.text(), "left")) {
        refuse_setting(type, "join_type", "left or inner");
      }
    });
  }
}

}  // namespace steelyard
