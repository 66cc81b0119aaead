// Finds each dataset's keys: those that are declared, else one that names suggest and the data bears out.
#include <fmt/format.h>

#include "authoring/init/sketch.h"
#include "base/text.h"

namespace steelyard::init {
namespace {

constexpr std::size_t max_key_candidates = 8;

bool can_be_key(const FieldSketch& field) {
  return field.nulls == 0 && field.type != Type::Float && field.type != Type::Boolean;
}

/// As `id` or `order_id` is in orders, `custkey` in customers, and `city` in cities.
bool identifies_own_rows(const FieldSketch& field, const DatasetSketch& dataset) {
  const Words subject = field.subject();
  if (!field.is_identifier()) {
    const bool is_singular = !subject.empty() && singular_of(subject.back()) == subject.back();
    return dataset.is_named_by(subject) && is_singular &&
           (field.type == Type::String || &field == dataset.fields.data());
  }
  return subject.empty() || dataset.is_named_by(subject) ||
         (dataset.is_abbreviated_by(subject) && &field == dataset.fields.data());
}

/// As `line_number` does among an order's lines.
bool counts_within_parent(const FieldSketch& field) {
  const auto is_of_order = [](const std::string& word) {
    return has_word("line lineno linenum item seq sequence sequential position pos index version", word);
  };
  return field.type == Type::Integer && std::ranges::any_of(field.words, is_of_order) &&
         (field.is_identifier() || is_of_order(field.words.back()));
}

/// Best first. That some columns are unique proves nothing, least of all in a small table, so a name must speak for
/// each.
std::vector<Fields> key_candidates(const DatasetSketch& dataset) {
  Fields usable;
  for (const FieldSketch& field : dataset.fields) {
    if (can_be_key(field)) usable.push_back(&field);
  }
  Fields own = usable;
  std::erase_if(own, [&](const FieldSketch* field) { return !identifies_own_rows(*field, dataset); });
  std::ranges::stable_partition(own,
                                [](const FieldSketch* field) { return has_word("id key sk pk", field->words.back()); });
  std::vector<Fields> candidates;
  for (const FieldSketch* field : own) candidates.push_back({field});

  const auto first = std::ranges::find_if(usable, &FieldSketch::is_identifier);
  if (first == usable.end()) return candidates;
  for (const FieldSketch* field : usable) {
    if (field != *first && counts_within_parent(*field)) candidates.push_back({*first, field});
  }
  // A bridge, such as film_actor or order_items, has one of its ends in its name.
  const auto is_in_name = [&](const FieldSketch* field) {
    return !field->subject().empty() && noun_key(dataset.noun).contains(noun_key(field->subject())) &&
           !dataset.is_named_by(field->subject());
  };
  if (const auto second = first + 1;
      second != usable.end() && (*second)->is_identifier() && (is_in_name(*first) || is_in_name(*second))) {
    const bool has_own_key =
        !own.empty() && dataset.profile.is_unique_in_sample(*own.front()) && (*second)->distinct < (*first)->distinct;
    if (!has_own_key) candidates.push_back({*first, *second});
  }
  if (*first == dataset.fields.data()) add_once(candidates, {*first});
  return candidates;
}

void take_declared_keys(Sketch& sketch) {
  for (const Constraint& constraint : sketch.constraints) {
    DatasetSketch* dataset = sketch.dataset_of(constraint.schema, constraint.table);
    if (!dataset || constraint.kind == Constraint::Kind::ForeignKey) continue;
    const Fields key = dataset->fields_of(constraint.columns);
    if (key.empty() || (!constraint.is_enforced && !proves_key(sketch, *dataset, key))) continue;
    if (constraint.kind == Constraint::Kind::PrimaryKey) {
      std::erase(dataset->unique_keys, dataset->primary_key = key);
    } else if (!dataset->has_key(key)) {
      dataset->unique_keys.push_back(key);
    }
  }
}

void guess_key(Sketch& sketch, DatasetSketch& dataset) {
  std::vector<Fields> candidates = key_candidates(dataset);
  candidates.resize(std::min(candidates.size(), max_key_candidates));
  const auto key =
      std::ranges::find_if(candidates, [&](const Fields& fields) { return proves_key(sketch, dataset, fields); });
  if (key == candidates.end()) {
    dataset.comments.emplace_back(dataset.profile.rows == 0 ? "The table is empty, so no key could be confirmed."
                                                            : "No key was found.");
    if (candidates.empty() || candidates[0].size() > 1 || !identifies_own_rows(*candidates[0][0], dataset) ||
        dataset.profile.rows == 0) {
      return;
    }
    sketch.warnings.push_back(
        {"key_not_unique", fmt::format("{} is named as a key is, but has duplicates or NULLs. Nothing is joined to it.",
                                       label_of(dataset, candidates[0]))});
    return;
  }
  std::erase(dataset.unique_keys, dataset.primary_key = *key);
  dataset.comments.push_back(fmt::format("Guess: the key is {}, which is unique in {}.", join(names_of(*key), " with "),
                                         Sketch::rows_read(dataset)));
  sketch.guesses.push_back(fmt::format("The key {}.", label_of(dataset, *key)));
}

}  // namespace

bool proves_key(Sketch& sketch, const DatasetSketch& dataset, const Fields& fields) {
  if (dataset.profile.rows == 0 || (fields.size() == 1 && !dataset.profile.is_unique_in_sample(*fields[0]))) {
    return false;
  }
  bool is_key = false;
  sketch.attempt("not_confirmed", fmt::format("{} can't be tried as a key.", label_of(dataset, fields)),
                 [&] { is_key = sketch.survey.is_key(dataset.columns_of(fields)); });
  return is_key;
}

void find_keys(Sketch& sketch) {
  sketch.attempt("not_confirmed", "The declared constraints can't be read.",
                 [&] { sketch.constraints = sketch.survey.constraints(); });
  take_declared_keys(sketch);
  for (DatasetSketch& dataset : sketch.datasets) {
    if (!dataset.primary_key.empty()) continue;
    sketch.step(fmt::format("Looking for the key of {}", dataset.name));
    guess_key(sketch, dataset);
  }
}

}  // namespace steelyard::init
