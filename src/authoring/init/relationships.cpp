// Finds the relationships: those that are declared, and those that names suggest and the data bears out.
#include <fmt/format.h>

#include <tuple>

#include "authoring/init/sketch.h"
#include "base/text.h"

namespace steelyard::init {
namespace {

/// Of the rows that have a value. Small numbers are in every table, so a name alone is never enough, nor the data
/// alone.
constexpr std::int64_t min_match_percent = 80;

/// How well a column's name says that it refers to a dataset. From weak to strong.
enum class Fit : std::uint8_t { None, SameColumn, Role, Abbreviated, Named };

bool can_be_compared(const FieldSketch& a, const FieldSketch& b) {
  return (a.type == b.type || (is_numeric(a.type) && is_numeric(b.type))) && a.stored_time == b.stored_time;
}

std::string_view ending_of(const FieldSketch& field) {
  if (!field.is_identifier()) return {};
  return field.words.front() == "id" ? field.words.front() : field.words.back();
}

bool names_a_superior(const Words& subject) {
  const std::string key = noun_key(subject);
  return key.starts_with("parent") || has_word("manager supervisor boss reportto referrer referredby", key);
}

Fit fit_of(const FieldSketch& field, const DatasetSketch& from, const DatasetSketch& to) {
  const Words subject = field.subject();
  if (&from == &to) {
    return names_a_superior(subject) && (subject.size() == 1 || subject[0] != "parent" ||
                                         to.is_named_by({subject.begin() + 1, subject.end()}))
               ? Fit::Role
               : Fit::None;
  }
  // A copy of the same rows, as in a staging table, is nothing to join to.
  if (subject.empty() || from.is_named_by(subject)) return Fit::None;
  // `orders` counts them, and `order` is a place in a list.
  if (!field.is_identifier() && (singular_of(subject.back()) != subject.back() || subject.back() == "order")) {
    return Fit::None;
  }
  if (to.is_named_by(subject)) return Fit::Named;
  if (!field.is_identifier()) return Fit::None;
  const bool is_its_key = to.primary_key.size() == 1 && to.primary_key[0]->words == field.words;
  if (is_its_key && to.is_abbreviated_by(subject)) return Fit::Abbreviated;
  for (auto rest = subject.begin() + 1; rest != subject.end(); ++rest) {
    if (to.is_named_by({rest, subject.end()})) return Fit::Role;
  }
  return is_its_key && !from.has_key({&field}) ? Fit::SameColumn : Fit::None;
}

/// The fields of `to` that `field` may hold the values of, likeliest first.
Fields fields_meant(const FieldSketch& field, const DatasetSketch& to) {
  Fields meant;
  const auto is_of_rows = [&](const FieldSketch& other) {
    return other.subject().empty() || to.is_named_by(other.subject());
  };
  const FieldSketch* key = to.primary_key.size() == 1 ? to.primary_key[0] : nullptr;
  if (key && key->words == field.words) meant.push_back(key);
  for (const FieldSketch& other : to.fields) {
    if (ending_of(other) == ending_of(field) && is_of_rows(other)) add_once(meant, &other);
  }
  // A line's `item_number` is no item's id.
  if (key && (field.type == Type::String || !has_word("no nr num number code", ending_of(field)))) add_once(meant, key);
  for (const FieldSketch& other : to.fields) {
    const bool is_its_name = !other.words.empty() && other.words.back() == "name" &&
                             (other.words.size() == 1 || to.is_named_by({other.words.begin(), other.words.end() - 1}));
    if (is_its_name && !field.is_identifier()) add_once(meant, &other);
  }
  std::erase_if(meant, [&](const FieldSketch* other) { return other == &field || !can_be_compared(field, *other); });
  return meant;
}

bool is_staging(const DatasetSketch& dataset) {
  return has_any(words_in(dataset.profile.table.name), "stg staging raw src");
}

class RelationshipFinder {
 public:
  explicit RelationshipFinder(Sketch& sketch) : sketch_(sketch) {}

  void find() {
    for (const Constraint& constraint : sketch_.constraints) {
      if (constraint.kind == Constraint::Kind::ForeignKey) take_declared(constraint);
    }
    for (const DatasetSketch& from : sketch_.datasets) {
      for (const FieldSketch& field : from.fields) {
        if (!is_joined(from, {&field})) guess_single(from, field);
      }
    }
    for (const DatasetSketch& from : sketch_.datasets) {
      for (DatasetSketch& to : sketch_.datasets) guess_composite(from, to);
    }
    for (const RelationshipSketch& link : sketch_.relationships) report(link);
  }

 private:
  bool is_joined(const DatasetSketch& from, const Fields& fields) const {
    return std::ranges::any_of(sketch_.relationships, [&](const RelationshipSketch& known) {
      return known.from == &from && std::ranges::all_of(fields, [&](const FieldSketch* field) {
               return std::ranges::contains(known.from_fields, field);
             });
    });
  }

  std::optional<Matches> matches_of(const RelationshipSketch& link) {
    sketch_.step(fmt::format("Matching {} to {}", label_of(*link.from, link.from_fields), link.to->name));
    std::optional<Matches> matches;
    sketch_.attempt(
        "not_confirmed",
        fmt::format("{} can't be matched to {}.", label_of(*link.from, link.from_fields), link.to->name), [&] {
          matches =
              sketch_.survey.matches(link.from->columns_of(link.from_fields), link.to->columns_of(link.to_fields));
        });
    return matches;
  }

  static std::string described(const Matches& matches, const DatasetSketch& from) {
    const std::string_view among = from.profile.has_more_rows ? " read" : "";
    if (matches.orphans == 0) return fmt::format("every row{} finds its match", among);
    return fmt::format("{} of the {} rows{} find their match", fmt::group_digits(matches.rows - matches.orphans),
                       fmt::group_digits(matches.rows), among);
  }

  void add(RelationshipSketch link) {
    if (DatasetSketch& to = *link.to; !to.has_key(link.to_fields)) {
      to.unique_keys.push_back(link.to_fields);
      to.comments.push_back(fmt::format("Guess: {} is a key too, which is unique in {}.",
                                        join(names_of(link.to_fields), " with "), Sketch::rows_read(to)));
      sketch_.guesses.push_back(fmt::format("The key {}.", label_of(to, link.to_fields)));
    }
    sketch_.relationships.push_back(std::move(link));
  }

  void take_declared(const Constraint& constraint) {
    RelationshipSketch link{.from = sketch_.dataset_of(constraint.schema, constraint.table),
                            .to = sketch_.dataset_of(constraint.to_schema, constraint.to_table)};
    if (!link.from || !link.to) return;
    link.from_fields = link.from->fields_of(constraint.columns);
    link.to_fields = constraint.to_columns.empty() ? link.to->primary_key : link.to->fields_of(constraint.to_columns);
    const auto is_repeat = [&](const RelationshipSketch& known) {
      return known.to == link.to && known.from_fields == link.from_fields;
    };
    if (link.from_fields.empty() || link.from_fields.size() != link.to_fields.size() ||
        std::ranges::any_of(sketch_.relationships, is_repeat)) {
      return;
    }
    // MySQL and SQLite let a foreign key refer to columns that are not unique, and let a writer turn the checks off.
    if (!link.to->has_key(link.to_fields) && !proves_key(sketch_, *link.to, link.to_fields)) return;
    const std::optional<Matches> matches = matches_of(link);
    const bool is_whole = matches && matches->orphans == 0;
    link.has_integrity = constraint.is_enforced && !constraint.allows_null && is_whole;
    if (matches && !is_whole) {
      link.comment = fmt::format("Declared in the database, but only {}.", described(*matches, *link.from));
    }
    add(std::move(link));
  }

  /// With the reason in `link.comment`, whether or not the data bears it out.
  bool confirms(RelationshipSketch& link) {
    const std::string to = label_of(*link.to, link.to_fields);
    if (!link.to->has_key(link.to_fields) && !proves_key(sketch_, *link.to, link.to_fields)) {
      link.comment = fmt::format("{} is not a key", to);
      return false;
    }
    const std::optional<Matches> matches = matches_of(link);
    if (!matches || matches->rows == 0) {
      link.comment = matches ? "it has no value to confirm that" : "they can't be compared";
      return false;
    }
    link.is_guess = true;
    link.matches_every_row = matches->rows - matches->orphans == link.from->profile.rows;
    const bool is_confirmed = 100 * (matches->rows - matches->orphans) >= min_match_percent * matches->rows;
    link.comment = is_confirmed ? fmt::format("Guess: the names fit, and {}.", described(*matches, *link.from))
                                : fmt::format("only {} in {}", described(*matches, *link.from), to);
    return is_confirmed;
  }

  /// The datasets that the name fits best. Nearby ones count for more.
  std::vector<DatasetSketch*> best_targets(const DatasetSketch& from, const FieldSketch& field) const {
    std::vector<DatasetSketch*> best;
    std::tuple<Fit, bool, bool> best_rank;
    for (DatasetSketch& to : sketch_.datasets) {
      const Fit fit = fit_of(field, from, to);
      const std::tuple rank(fit, is_staging(to) == is_staging(from),
                            to.profile.table.schema == from.profile.table.schema);
      if (fit == Fit::None || rank < best_rank) continue;
      if (std::exchange(best_rank, rank) != rank) best.clear();
      best.push_back(&to);
    }
    return best;
  }

  void guess_single(const DatasetSketch& from, const FieldSketch& field) {
    std::vector<RelationshipSketch> confirmed;
    std::string objection;
    for (DatasetSketch* to : best_targets(from, field)) {
      const Fields meant = fields_meant(field, *to);
      std::string reason = meant.empty() ? "that has no key of the same type" : "";
      for (const FieldSketch* target : meant) {
        RelationshipSketch link{&from, to, {&field}, {target}};
        if (confirms(link)) {
          confirmed.push_back(std::move(link));
          break;
        }
        if (reason.empty()) reason = link.comment;
      }
      objection = fmt::format("seems to refer to {}, but {}", to->name, reason);
    }
    if (confirmed.size() == 1) {
      add(std::move(confirmed[0]));
      return;
    }
    if (!confirmed.empty()) {
      objection = fmt::format("may refer to {} or to {}", confirmed[0].to->name, confirmed[1].to->name);
    }
    if (!objection.empty() && (field.is_identifier() || field.type == Type::String)) {
      sketch_.warnings.push_back(
          {"not_confirmed", fmt::format("{} {}. They are not joined.", label_of(from, {&field}), objection)});
    }
  }

  RelationshipSketch* relationship_by(const FieldSketch* field) const {
    const auto found = std::ranges::find(sketch_.relationships, Fields{field}, &RelationshipSketch::from_fields);
    return found == sketch_.relationships.end() ? nullptr : &*found;
  }

  /// A return's order_id leads to its order both directly and through its line, and every query would have to choose.
  /// The longer way is kept only if it reaches more, and loses no row that has the shorter.
  void keep_one_path(RelationshipSketch& composite) const {
    std::vector<RelationshipSketch*> shortcuts;
    for (std::size_t i = 0; i < composite.from_fields.size(); ++i) {
      RelationshipSketch* direct = relationship_by(composite.from_fields[i]);
      const RelationshipSketch* onward = relationship_by(composite.to_fields[i]);
      if (direct && onward && direct->to == onward->to) shortcuts.push_back(direct);
    }
    const bool is_better = shortcuts.size() < composite.from_fields.size() && composite.matches_every_row &&
                           std::ranges::all_of(shortcuts, &RelationshipSketch::is_guess);
    composite.is_left_out = !shortcuts.empty() && !is_better;
    for (RelationshipSketch* shortcut : shortcuts) shortcut->is_left_out |= is_better;
  }

  void report(const RelationshipSketch& link) {
    const std::string claim =
        fmt::format("{} refers to {}", label_of(*link.from, link.from_fields), label_of(*link.to, link.to_fields));
    if (link.is_left_out) {
      sketch_.warnings.push_back(
          {"second_path",
           fmt::format(
               "{} too. That is left in a comment, since it would give {} a second path to what it reaches already.",
               claim, link.from->name)});
    } else if (link.is_guess) {
      sketch_.guesses.push_back(claim + '.');
    }
  }

  void guess_composite(const DatasetSketch& from, DatasetSketch& to) {
    if (&from == &to || to.primary_key.size() < 2) return;
    RelationshipSketch link{.from = &from, .to = &to, .to_fields = to.primary_key};
    for (const FieldSketch* part : to.primary_key) {
      const auto own = std::ranges::find(from.fields, part->words, &FieldSketch::words);
      if (own == from.fields.end() || !can_be_compared(*own, *part)) return;
      link.from_fields.push_back(&*own);
    }
    if (from.has_key(link.from_fields) || is_joined(from, link.from_fields) || !confirms(link)) return;
    keep_one_path(link);
    add(std::move(link));
  }

  Sketch& sketch_;
};

}  // namespace

void find_relationships(Sketch& sketch) {
  RelationshipFinder(sketch).find();
}

}  // namespace steelyard::init
