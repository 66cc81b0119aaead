// Writes the sketch as an Ossie document, with its guesses as comments.
#include <fmt/format.h>

#include "authoring/init/sketch.h"
#include "authoring/yaml_writer.h"
#include "base/text.h"

namespace steelyard::init {
namespace {

constexpr std::string_view file_comment =
    "A first model, by `steelyard init`. Read each \"Guess\", mend what is wrong, and then run `steelyard check`.";

/// Makes the field the time that its column holds as text or as a number.
void decode_time(Json& field, Json& settings, const FieldSketch& sketch) {
  const std::string column = field["expression"].text();
  const std::string text = sketch.has_empty_text ? fmt::format("NULLIF({}, '')", column) : column;
  const auto becomes = [&](Type type, const std::string& expression) {
    field.set("expression", expression).set("datatype", name_of(type));
  };
  switch (sketch.stored_time) {
    case StoredTime::None: return;
    case StoredTime::Month:
      becomes(Type::Date, fmt::format("CAST({} || '-01' AS DATE)", text));
      settings.set("time_granularity", "month");
      break;
    case StoredTime::Date: becomes(Type::Date, fmt::format("CAST({} AS DATE)", text)); break;
    case StoredTime::Timestamp: becomes(Type::DateTime, fmt::format("CAST({} AS TIMESTAMP)", text)); break;
    case StoredTime::ZonedTimestamp:
      becomes(Type::DateTimeTz, fmt::format("CAST({} AS TIMESTAMP WITH TIME ZONE)", text));
      break;
    case StoredTime::DateDigits:
      field.set("expression", text).erase("datatype");
      settings.set("time",
                   Json::object({{"format", "%Y%m%d"}, {"storage", sketch.type == Type::String ? "string" : "int"}}));
      break;
    case StoredTime::UnixSeconds:
      becomes(Type::DateTime, fmt::format("DATEADD(second, {}, TIMESTAMP '1970-01-01 00:00:00')", column));
      settings.set("timezone", "UTC");
      break;
  }
  field.set(yaml_comment, fmt::format("Guess: it holds times, as {}.", name_of(sketch.stored_time)));
}

Json field_of(const FieldSketch& sketch, const Survey& survey) {
  Json field = Json::object({{"name", sketch.field_name}, {"expression", survey.expression_of(sketch.name)}});
  field.set_unless_blank("datatype", name_of(sketch.type)).set_unless_blank("description", sketch.description);
  Json settings;
  decode_time(field, settings, sketch);
  if (is_calendar(type_named(field["datatype"].text()).value_or(Type::Unknown)) || settings.find("time")) {
    field.set("dimension", Json::object({{"is_time", true}}));
  }
  // A time of day has no place on the calendar, and must not become the dataset's time field.
  if (sketch.type == Type::Time) field.set("dimension", Json::object({{"is_time", false}}));
  if (const std::string spoken = join(sketch.words, " ");
      !spoken.empty() && sketch.words != words_in(sketch.field_name)) {
    field.set("ai_context", Json::object({{"synonyms", Json::array({spoken})}}));
  }
  settings.set_unless_blank("values", sketch.values);
  if (!settings.is_blank()) field.set("custom_extensions", extension_of(settings));
  return field;
}

Json dataset_of(Sketch& sketch, DatasetSketch& own) {
  Json dataset = Json::object({{"name", own.name}});
  dataset.set_unless_blank("description", own.description).set("source", sketch.survey.source_of(own.profile.table));
  Json unique_keys;
  for (const Fields& key : own.unique_keys) unique_keys.push(names_of(key));
  dataset.set_unless_blank("primary_key", names_of(own.primary_key)).set_unless_blank("unique_keys", unique_keys);
  if (own.noun != words_in(own.name) && own.noun != Words{"rows"}) {
    dataset.set("ai_context", Json::object({{"synonyms", Json::array({join(own.noun, " ")})}}));
  }
  if (const FieldSketch* time = main_time_of(own);
      time && std::ranges::count_if(own.fields, &FieldSketch::is_time) > 1) {
    dataset.set("custom_extensions", extension_of(Json::object({{"time_dimension", time->field_name}})));
    own.comments.push_back(fmt::format("Guess: of its times, metrics go by {}.", time->field_name));
    sketch.guesses.push_back(fmt::format("The metrics of {} go by {}.", own.name, time->field_name));
  }
  Json fields;
  for (const FieldSketch& field : own.fields) {
    fields.push(field_of(field, sketch.survey));
    if (field.stored_time == StoredTime::None) continue;
    sketch.guesses.push_back(
        fmt::format("{} holds times, as {}.", label_of(own, {&field}), name_of(field.stored_time)));
  }
  return dataset.set_unless_blank("fields", std::move(fields)).set_unless_blank(yaml_comment, join(own.comments, "\n"));
}

/// Where a dataset has several roles, a query names the relationship, as in ship_to.country.
std::string name_for(const RelationshipSketch& link, const Sketch& sketch, NamePool& names) {
  const auto has_same_ends = [&](const RelationshipSketch& other) {
    return other.from == link.from && other.to == link.to;
  };
  const Words subject = link.from_fields[0]->subject();
  const bool is_role = link.from == link.to || std::ranges::count_if(sketch.relationships, has_same_ends) > 1;
  if (!is_role || subject.empty()) return names.claim(fmt::format("{}_to_{}", link.from->name, link.to->name));
  const std::string role = join(subject, "_");
  return names.claim(names.has(role) || is_digit(role[0]) ? fmt::format("{}_{}", link.from->name, role) : role);
}

Json relationships_of(const Sketch& sketch) {
  NamePool names;
  for (const DatasetSketch& dataset : sketch.datasets) names.claim(dataset.name);
  Json relationships;
  std::string left_out;
  for (const RelationshipSketch& link : sketch.relationships) {
    Json relationship = Json::object({{"name", name_for(link, sketch, names)},
                                      {"from", link.from->name},
                                      {"to", link.to->name},
                                      {"from_columns", names_of(link.from_fields)},
                                      {"to_columns", names_of(link.to_fields)}});
    if (link.has_integrity) relationship.set("custom_extensions", extension_of(Json::object({{"integrity", true}})));
    if (link.is_left_out) {
      left_out +=
          fmt::format("The data bears this one out too, but with it, queries must choose between two paths:\n- {}\n",
                      yaml_flow(relationship));
    } else {
      relationships.push(relationship.set_unless_blank(yaml_comment, link.comment));
    }
  }
  if (!left_out.empty()) {
    Json& first = relationships.items().front();
    first.set(yaml_comment, left_out + "\n" + first[yaml_comment].text());
  }
  return relationships;
}

}  // namespace

const FieldSketch* main_time_of(const DatasetSketch& dataset) {
  const auto likelihood = [&](const FieldSketch& field) {
    if (!field.is_time()) return 0;
    if (has_any(field.words,
                "born birth birthday dob updated update modified deleted loaded synced ingested expires")) {
      return 1;
    }
    if (field.nulls > 0) return 2;
    if (field.words.size() == 1 || noun_key(field.words).starts_with(noun_key(dataset.noun))) return 5;
    return has_any(field.words, "created placed occurred event transaction") ? 4 : 3;
  };
  const auto best = std::ranges::max_element(dataset.fields, {}, likelihood);
  return best == dataset.fields.end() || !best->is_time() ? nullptr : &*best;
}

Json document_of(Sketch& sketch, const std::string& name) {
  Json datasets;
  for (DatasetSketch& dataset : sketch.datasets) datasets.push(dataset_of(sketch, dataset));
  return Json::object({{std::string(yaml_comment), file_comment},
                       {"version", "0.2.0.dev0"},
                       {"name", name},
                       {"datasets", std::move(datasets)}})
      .set_unless_blank("relationships", relationships_of(sketch))
      .set("metrics", metrics_of(sketch));
}

}  // namespace steelyard::init
