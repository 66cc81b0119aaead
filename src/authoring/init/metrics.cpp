// Proposes counts, and a sum or an average of each number that measures something.
#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "authoring/init/sketch.h"
#include "authoring/yaml_writer.h"
#include "base/text.h"
#include "warehouse/quoting.h"

namespace steelyard::init {
namespace {

constexpr std::string_view money_nouns =
    "sale revenue expense cost spend spending payment refund donation purchase fee earning";

enum class Aggregation : std::uint8_t { None, Sum, Average };

struct Proposal {
  /// It takes the first that no other proposal has in the same place.
  std::array<std::string, 3> names;
  std::string description;
  std::string expression;
  std::vector<std::string> synonyms;
  Json settings;
  bool is_money = false;
};

bool is_parent(const Sketch& sketch, const DatasetSketch& dataset) {
  return std::ranges::any_of(sketch.relationships,
                             [&](const RelationshipSketch& link) { return link.to == &dataset && !link.is_left_out; });
}

bool only_labels_rows(const Sketch& sketch, const DatasetSketch& dataset, const FieldSketch& field) {
  constexpr std::string_view labels =
      "year month week day quarter hour minute weekday date time timestamp at zip postcode phone latitude longitude "
      "lat lon lng version rank priority status type kind class tier level position seq sequence index line flag order "
      "by";
  const auto joins_by_it = [&](const RelationshipSketch& link) {
    return std::ranges::contains(link.from_fields, &field) || std::ranges::contains(link.to_fields, &field);
  };
  if (field.words.empty() || field.is_identifier() || field.is_time() || field.words[0] == "is" ||
      field.words[0] == "has") {
    return true;
  }
  return (has_word(labels, field.words.back()) && !has_any(field.words, "per")) ||
         std::ranges::contains(dataset.primary_key, &field) || std::ranges::any_of(sketch.relationships, joins_by_it);
}

Aggregation aggregation_of(const Sketch& sketch, const DatasetSketch& dataset, const FieldSketch& field) {
  using enum Aggregation;
  constexpr std::string_view quantities = "quantity qty units";
  const Words& words = field.words;
  if (!is_numeric(field.type) || only_labels_rows(sketch, dataset, field)) return None;
  if (has_any(words,
              "avg average mean median min max rate ratio pct percent percentage share score rating age per size "
              "height width temperature")) {
    return Average;
  }
  // A level at one moment does not add up over time.
  const bool is_level = has_any(words, "balance bal stock inventory headcount hand outstanding") ||
                        is_among(dataset.noun.back(), "balance stock inventory snapshot");
  if (is_level && main_time_of(dataset)) return None;
  if (has_any(words, "total amount amt extended revenue sale count quantity qty")) return Sum;
  if (has_any(words, "price cost") || words.back().ends_with("price")) {
    const auto is_quantity = [&](const FieldSketch& other) {
      return std::ranges::any_of(other.words, [&](const std::string& word) { return has_word(quantities, word); });
    };
    const bool is_catalog = is_parent(sketch, dataset) && dataset.primary_key.size() == 1 && !main_time_of(dataset);
    return has_any(words, "unit list retail") || is_catalog || std::ranges::any_of(dataset.fields, is_quantity)
               ? Average
               : Sum;
  }
  const bool is_fraction =
      !field.least.empty() && !field.least.starts_with('-') && std::strtod(field.greatest.c_str(), nullptr) <= 1;
  return !is_fraction ? Sum : field.type == Type::Integer ? None : Average;
}

Words spelt_out(Words words) {
  constexpr auto abbreviations = std::to_array<std::pair<std::string_view, std::string_view>>({{"amt", "amount"},
                                                                                               {"qty", "quantity"},
                                                                                               {"cnt", "count"},
                                                                                               {"rev", "revenue"},
                                                                                               {"bal", "balance"},
                                                                                               {"pct", "percent"}});
  for (std::string& word : words) {
    for (const auto& [brief, full] : abbreviations) {
      if (word == brief) word = full;
    }
  }
  return words;
}

std::string reference_to(const DatasetSketch& dataset, const FieldSketch& field) {
  const std::string plain = fmt::format("{}.{}", dataset.name, field.field_name);
  return parses_as_name(plain) ? plain : fmt::format("{}.{}", sql_name(dataset.name), sql_name(field.field_name));
}

std::string one_of(const DatasetSketch& dataset, std::string_view separator) {
  Words noun = dataset.noun;
  noun.back() = singular_of(noun.back());
  return join(noun, separator);
}

/// An order's lines have no time of their own, and go by the order's.
std::string inherited_time(const Sketch& sketch, const DatasetSketch& dataset) {
  std::vector<std::string> times;
  for (const RelationshipSketch& link : sketch.relationships) {
    if (link.from != &dataset || link.to == &dataset || link.is_left_out || main_time_of(dataset)) continue;
    const FieldSketch* time = main_time_of(*link.to);
    const bool is_part = noun_key(dataset.noun).starts_with(noun_key(link.to->noun)) &&
                         has_any(dataset.noun, "line item detail position");
    if (time && is_part) times.push_back(fmt::format("{}.{}", link.to->name, time->field_name));
  }
  return times.size() == 1 ? times[0] : "";
}

Proposal count_of(const DatasetSketch& dataset) {
  const Fields& key = dataset.primary_key;
  const std::string things = join(dataset.noun, " ");
  Proposal count{.names = {one_of(dataset, "_") + "_count", dataset.name + "_count", dataset.name + "_count"},
                 .description = fmt::format("The number of rows in {}.", dataset.name),
                 .expression = "COUNT(*)"};
  if (things != one_of(dataset, " ")) count.synonyms = {"number of " + things};
  if (key.size() == 1 && key[0]->nulls == 0 && key[0]->stored_time == StoredTime::None) {
    count.expression = fmt::format("COUNT({})", reference_to(dataset, *key[0]));
  } else {
    count.settings.set("dataset", dataset.name);
  }
  return count;
}

Proposal aggregate_of(const DatasetSketch& dataset, const FieldSketch& field, bool is_sum) {
  const std::string lead = is_sum ? "total" : "avg";
  const std::string noun = one_of(dataset, "_");
  Words measured = spelt_out(field.words);
  std::erase(measured, lead);
  const std::string base = join(measured, "_");
  Proposal proposal{
      .names = {base.empty() ? fmt::format("{}_{}", noun, lead) : fmt::format("{}_{}", lead, base),
                base.empty() ? fmt::format("{}_{}", dataset.name, lead) : fmt::format("{}_{}_{}", lead, noun, base),
                fmt::format("{}_of_{}_{}", is_sum ? "sum" : "avg", dataset.name, field.field_name)},
      .description = fmt::format("The {} of {}.{}.", is_sum ? "sum" : "plain average", dataset.name, field.field_name),
      .expression = fmt::format("{}({})", is_sum ? "SUM" : "AVG", reference_to(dataset, field))};

  proposal.is_money = is_sum && (field.type != Type::Integer || has_any(field.words, "amount amt total value price") ||
                                 has_any(field.words, money_nouns));

  // "Amount (EUR)" is asked for as the amount.
  const Words without_unit =
      field.name.ends_with(')') ? parted_words_in(field.name.substr(0, field.name.rfind('('))) : Words();
  for (const Words& words : {spelt_out(field.words), field.words, without_unit}) {
    if (words.empty()) continue;
    const std::string plain = join(words, " ");
    const bool has_lead = std::ranges::contains(words, lead);
    if (is_sum || has_lead) add_once(proposal.synonyms, plain);
    if (!has_lead) add_once(proposal.synonyms, fmt::format("{} {}", is_sum ? "total" : "average", plain));
  }
  if (is_sum && !base.empty()) proposal.synonyms.push_back(fmt::format("sum of {}", join(measured, " ")));
  return proposal;
}

/// A flat sheet of order lines has no table of orders, but its order_id still counts them.
bool stands_for_absent_table(const Sketch& sketch, const DatasetSketch& dataset, const FieldSketch& field) {
  const auto has_table = [&](const DatasetSketch& other) { return other.is_named_by(field.subject()); };
  const auto joins_by_it = [&](const RelationshipSketch& link) {
    return std::ranges::contains(link.from_fields, &field);
  };
  return field.words.size() > 1 && field.words.back() == "id" && !is_digit(field.words[0][0]) &&
         field.words != Words{"row", "id"} && std::ranges::none_of(sketch.datasets, has_table) &&
         std::ranges::none_of(sketch.relationships, joins_by_it) && !dataset.has_key({&field});
}

Proposal distinct_count_of(const DatasetSketch& dataset, const FieldSketch& field) {
  const std::string thing = join(field.subject(), "_");
  const std::string fuller = fmt::format("{}_{}_count", dataset.name, thing);
  return {.names = {thing + "_count", fuller, fuller},
          .description = fmt::format("The number of different values of {}.{}.", dataset.name, field.field_name),
          .expression = fmt::format("COUNT(DISTINCT {})", reference_to(dataset, field)),
          .synonyms = {join(field.subject(), " ")}};
}

std::vector<Proposal> proposals_for(const Sketch& sketch, const DatasetSketch& dataset) {
  std::vector<Proposal> proposals = {count_of(dataset)};
  for (const FieldSketch& field : dataset.fields) {
    if (stands_for_absent_table(sketch, dataset, field)) proposals.push_back(distinct_count_of(dataset, field));
    const Aggregation aggregation = aggregation_of(sketch, dataset, field);
    if (aggregation != Aggregation::None) {
      proposals.push_back(aggregate_of(dataset, field, aggregation == Aggregation::Sum));
    }
  }
  // "Total sales" may ask for their amount or for their number, and must not get the count without a question.
  const auto amount = std::ranges::find_if(proposals, [](const Proposal& one) { return one.is_money; });
  if (amount != proposals.end() && is_among(dataset.noun.back(), money_nouns)) {
    add_once(amount->synonyms, join(dataset.noun, " "));
  }
  const std::string time = inherited_time(sketch, dataset);
  for (Proposal& proposal : proposals) proposal.settings.set_unless_blank("time_dimension", time);
  return proposals;
}

}  // namespace

Json metrics_of(const Sketch& sketch) {
  std::vector<Proposal> proposals;
  for (const DatasetSketch& dataset : sketch.datasets) proposals.append_range(proposals_for(sketch, dataset));
  std::map<std::pair<std::size_t, std::string>, int> claims;
  for (const Proposal& proposal : proposals) {
    for (std::size_t place = 0; place < proposal.names.size(); ++place) ++claims[{place, proposal.names.at(place)}];
  }
  NamePool names;
  Json metrics;
  for (Proposal& proposal : proposals) {
    std::size_t place = 0;
    while (place + 1 < proposal.names.size() && claims[{place, proposal.names.at(place)}] > 1) ++place;
    const std::string name = names.claim(proposal.names.at(place));
    std::erase(proposal.synonyms, join(split(name, "_"), " "));
    Json metric =
        Json::object({{"name", name}, {"description", proposal.description}, {"expression", proposal.expression}});
    if (!proposal.synonyms.empty()) metric.set("ai_context", Json::object({{"synonyms", proposal.synonyms}}));
    if (!proposal.settings.is_blank()) metric.set("custom_extensions", extension_of(proposal.settings));
    if (metrics.is_null()) {
      metric.set(yaml_comment, "Guess: all of these. Keep those that mean something, and name them as your team does.");
    }
    metrics.push(std::move(metric));
  }
  return metrics;
}

}  // namespace steelyard::init
