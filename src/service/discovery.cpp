// `discover`, `inspect` and `valid-values`.
#include <fmt/format.h>

#include "base/arguments.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "engine/drafts.h"
#include "language/interpretation.h"
#include "plan/reach.h"
#include "query/lookup.h"
#include "service/answering.h"
#include "service/glossary.h"
#include "service/guided.h"
#include "service/handlers.h"
#include "service/page.h"

namespace steelyard {
namespace {

using language::Term;

constexpr std::int64_t matches_in_page = 10;
constexpr std::size_t max_related = 20;

std::string_view kind_of(const Term& term) {
  constexpr std::array names = {"metric", "segment", "dimension", "dataset", "relationship"};
  return names.at(std::to_underlying(term.kind));
}

std::string place_of(const Element& element) {
  return fmt::format("{}:{}", element.file.substr(element.file.rfind('/') + 1), element.line);
}

Json match_card(const Term& term, Verbosity verbosity, bool is_search) {
  Json card = Json::object({{"id", term.id}, {"kind", kind_of(term)}});
  if (is_search || verbosity > Verbosity::Minimal) card.set_unless_blank("description", term.element->description);
  if (verbosity >= Verbosity::Compact) card.set_unless_blank("synonyms", list_of(term.element->ai.synonyms));
  if (verbosity == Verbosity::Full) card.set("defined_at", place_of(*term.element));
  if (term.element->fault) card.set("unavailable", true);
  return card;
}

/// The values that some run of the words spells.
std::vector<Json> value_matches(language::Tokens words, const std::vector<const Term*>& terms,
                                const Glossary& glossary) {
  const Model& model = glossary.access().model;
  std::vector<DatasetId> near;
  for (const Term* term : std::span(terms).first(std::min<std::size_t>(terms.size(), 3))) {
    if (term->kind == Term::Kind::Metric) near.append_range(model[MetricId{term->index}].homes);
    if (term->kind == Term::Kind::Field) near.push_back(model[FieldId{term->index}].dataset);
  }
  const language::KnownValues lists = glossary.known_values(language::fields_with_values(glossary.access(), near));
  std::vector<language::Token> meant(words.begin(), words.end());
  for (language::Token& word : meant) {
    const std::string respelled = terms.empty() ? glossary.vocabulary().respelled(word, glossary.access(), lists) : "";
    if (!respelled.empty()) word.stem = respelled;
  }
  std::vector<Json> matches;
  for (const auto& values : lists) {
    for (std::size_t from = 0; from < meant.size(); ++from) {
      for (std::size_t length = 1; length <= std::min<std::size_t>(meant.size() - from, 6); ++length) {
        const std::string key = language::key_of(std::span(meant).subspan(from, length));
        for (auto [entry, end] = values->by_key.equal_range(key); entry != end; ++entry) {
          add_once(matches, Json::object({{"id", model[values->field].full_name},
                                          {"kind", "value"},
                                          {"value", values->texts[entry->second]}}));
        }
      }
    }
  }
  return matches;
}

/// A metric comes before a field, a segment and a dataset of the same name.
const Term& term_named(std::string_view id, const Glossary& glossary) {
  const std::vector<const Term*> all = glossary.vocabulary().all(glossary.access());
  const auto named = std::ranges::find_if(all, [&](const Term* term) { return same_name(term->id, id); });
  if (named != all.end()) return **named;
  Suggestions suggestions(id);
  for (const Term* term : all) {
    suggestions.offer(term->id);
    suggestions.offer(term->id, term->element->name);
    for (const std::string_view synonym : term->element->ai.synonyms) suggestions.offer(term->id, synonym);
  }
  throw suggestions.attach_to({"unknown_object", fmt::format("Nothing has the id '{}'.", excerpt(id))});
}

bool compiles(const Json& query, const Call& call, const Model& model) {
  return !refusal_of(model, query, call.dialect(), call.caller);
}

/// Those with a measure on one of `datasets`.
Texts metrics_on(const std::vector<DatasetId>& datasets, const Access& access) {
  Texts names;
  for (const MetricId id : ids<MetricId>(access.model.metrics.size())) {
    const Metric& metric = access.model[id];
    const bool is_there = std::ranges::find_first_of(metric.homes, datasets) != metric.homes.end();
    if (is_there && access.sees(id)) names.push_back(metric.name);
    if (names.size() == max_related) break;
  }
  return names;
}

void add_metric(Json& card, MetricId id, const Call& call, const Access& access) {
  const Model& model = access.model;
  const Json name = Json::object({{"name", model[id].name}});
  const Json described = describe_metric(call.with(name));
  for (const std::string_view key : {"definition", "time_field", "params", "caveats"}) {
    card.set_unless_blank(key, described[key]);
  }
  Json dimensions;
  Json queries = Json::array({described["query"]});
  for (const FieldUse& use : groupable_fields(access, id)) {
    const Field& field = model[use.field];
    if (!is_numeric(field.type) || verbosity_of(call) >= Verbosity::Compact) dimensions.push(model.name_of(use));
    if (queries.items().size() > 1 || field.type != Type::String) continue;
    const Json query = with_item(with_item({}, "metrics", model[id].name), "group_by", model.name_of(use));
    if (compiles(query, call, model)) queries.push(query);
  }
  Texts related = metrics_on(model[id].homes, access);
  std::erase(related, model[id].name);
  card.set_unless_blank("dimensions", dimensions).set_unless_blank("related_metrics", list_of(related));
  card.set("queries", queries);
}

/// `part` is what the queries to start from have, beside a metric.
void add_uses(Json& card, DatasetId dataset, const Json& part, const Call& call, const Access& access) {
  std::vector<DatasetId> below = {dataset};
  for (std::size_t i = 0; i < below.size(); ++i) {
    for (const RelationshipId down : access.model[below[i]].down) add_once(below, access.model[down].from);
  }
  Texts metrics = metrics_on(below, access);
  std::erase_if(metrics, [&](std::string_view metric) {
    return !compiles(with_item(part, "metrics", metric), call, access.model);
  });
  card.set_unless_blank("metrics", list_of(metrics));
  if (!metrics.empty()) card.set("queries", Json::array({with_item(part, "metrics", metrics[0])}));
}

FieldId dimension_of(const Call& call, const Access& access) {
  return field_named(access, call.text("dimension_id")).field;
}

}  // namespace

Json discover(const Call& call) {
  const Verbosity verbosity = verbosity_of(call);
  const Glossary glossary(call);
  const std::string_view terms = call.text("terms");
  if (terms.size() > language::max_question_bytes) refuse_argument(call.arguments["terms"], "terms", "a few words");
  const std::vector<language::Token> all_words = language::tokenize(terms);
  std::vector<language::Token> words = all_words;
  // Keywords would match most descriptions, but may be a part of a name.
  const auto is_keyword = [](const language::Token& word) { return language::keyword_of(word.word) != nullptr; };
  if (glossary.vocabulary().named(language::key_of(words), glossary.access()).empty() &&
      !std::ranges::all_of(words, is_keyword)) {
    std::erase_if(words, is_keyword);
  }
  const std::vector<const Term*> found = glossary.vocabulary().ranked(words, glossary.access());
  std::vector<Json> values = words.empty() ? std::vector<Json>() : value_matches(all_words, found, glossary);

  // A value is an exact match, so only the best term comes before it.
  const std::size_t lead = std::min<std::size_t>(found.size(), 1);
  const auto item = [&](std::size_t i) {
    if (i >= lead && i < lead + values.size()) return values[i - lead];
    return match_card(*found[i < lead ? i : i - values.size()], verbosity, !words.empty());
  };
  Call paged = call;
  if (!words.empty()) paged.bounds.page_size = matches_in_page;
  return with_page(Json::object(), "matches", found.size() + values.size(), item, paged);
}

Json inspect(const Call& call) {
  const Glossary glossary(call);
  const Access& access = glossary.access();
  const Model& model = access.model;
  const Term& term = term_named(call.text("object_id"), glossary);
  term.element->require_usable();
  Json card = match_card(term, verbosity_of(call), true);
  card.set_unless_blank("instructions", term.element->ai.instructions).set("defined_at", place_of(*term.element));
  if (verbosity_of(call) > Verbosity::Minimal) card.set_unless_blank("examples", list_of(term.element->ai.examples));
  if (term.kind == Term::Kind::Metric) {
    add_metric(card, MetricId{term.index}, call, access);
  } else if (term.kind == Term::Kind::Field) {
    const Field& field = model[FieldId{term.index}];
    card.set_unless_blank("definition", field.definition).set_unless_blank("type", name_of(field.type));
    const std::string group = std::string(term.id) + (is_on_calendar(field) ? ":month" : "");
    add_uses(card, field.dataset, with_item({}, "group_by", group), call, access);
  } else if (term.kind == Term::Kind::Segment) {
    card.set("definition", model.segments[term.index].definition);
    add_uses(card, model.segments[term.index].dataset, with_item({}, "segments", term.id), call, access);
  } else if (term.kind == Term::Kind::Dataset) {
    Json fields;
    for (const FieldId field : model.datasets[term.index].fields) {
      if (access.sees(field)) fields.push(model[field].full_name);
    }
    add_uses(card.set_unless_blank("dimensions", fields), DatasetId{term.index}, {}, call, access);
  } else {
    const Relationship& relationship = model.relationships[term.index];
    card.set("from", model[relationship.from].name).set("to", model[relationship.to].name);
  }
  return card;
}

Json valid_values(const Call& call) {
  verbosity_of(call);
  const Glossary glossary(call);
  const FieldId field = dimension_of(call, glossary.access());
  const std::string_view search = call.text("search");
  const auto values = glossary.values_of(field, search);
  std::vector<std::string> found = values->texts;
  const std::string wanted = fold(search);
  std::erase_if(found, [&](const std::string& value) { return !fold(value).contains(wanted); });
  if (found.empty()) found = Suggestions(search, values->texts).near_ones();
  Json response = Json::object({{"dimension", glossary.access().model[field].full_name}});
  response.set_unless_blank("truncated", !values->is_complete);
  return with_page(std::move(response), "values", found.size(), [&](std::size_t i) { return Json(found[i]); }, call);
}

Json rehearse_valid_values(const Call& call) {
  dimension_of(call, Glossary(call).access());
  return rehearse_words(call);
}

}  // namespace steelyard
