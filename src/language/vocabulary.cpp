#include "language/vocabulary.h"

#include "base/suggestions.h"
#include "base/text.h"
#include "model/inspection.h"

namespace steelyard::language {
namespace {

constexpr int in_name = 10;
constexpr int in_synonym = 8;
constexpr int in_prose = 3;
constexpr int whole_name = 100;
/// Shorter words are too often a letter away from another real word.
constexpr std::size_t min_misspelt_bytes = 5;

bool is_role(const Model& model, const Relationship& relationship) {
  if (relationship.fault) return false;
  const auto leads_there = [&](RelationshipId other) { return model[other].to == relationship.to; };
  return relationship.from == relationship.to || std::ranges::count_if(model[relationship.from].up, leads_there) > 1;
}

}  // namespace

bool Term::is_seen(const Access& access) const {
  if (kind == Kind::Metric) return access.sees(MetricId{index});
  if (kind == Kind::Field) return access.sees(FieldId{index});
  return kind != Kind::Segment || access.sees(access.model.segments[index]);
}

Values::Values(FieldId field, std::vector<std::string> texts, bool is_complete)
    : field(field), texts(std::move(texts)), is_complete(is_complete) {
  for (std::size_t i = 0; is_complete && i < this->texts.size(); ++i) {
    by_key.emplace(key_of(tokenize(this->texts[i])), i);
  }
}

bool has_nameable_values(const Field& field) {
  return !field.fault && !field.is_time && (field.type == Type::String || field.type == Type::Unknown);
}

Vocabulary::Vocabulary(const Model& model) : counters_(model.datasets.size()) {
  for (std::uint32_t i = 0; i < model.metrics.size(); ++i) {
    add({Term::Kind::Metric, i, &model.metrics[i], model.metrics[i].name});
    add_counter(model, MetricId{i});
  }
  for (std::uint32_t i = 0; i < model.segments.size(); ++i) {
    add({Term::Kind::Segment, i, &model.segments[i], model.segments[i].name});
  }
  for (std::uint32_t i = 0; i < model.datasets.size(); ++i) {
    const std::vector<Token> dataset_words = tokenize(model.datasets[i].name);
    for (const FieldId id : model.datasets[i].fields) {
      const Field& field = model[id];
      add({Term::Kind::Field, std::to_underlying(id), &field, field.full_name});
      add_name(field.label, in_synonym);
      if (field.type == Type::Boolean && field.name.starts_with("is_")) add_name(field.name.substr(3), in_synonym);
      add_words(dataset_words, in_prose);
    }
    add({Term::Kind::Dataset, i, &model.datasets[i], model.datasets[i].name});
  }
  for (std::uint32_t i = 0; i < model.relationships.size(); ++i) {
    const Relationship& relationship = model.relationships[i];
    if (is_role(model, relationship)) add({Term::Kind::Role, i, &relationship, relationship.name});
  }
}

void Vocabulary::add(const Term& term) {
  terms_.push_back(term);
  add_name(term.element->name, in_name);
  for (const std::string_view synonym : term.element->ai.synonyms) add_name(synonym, in_synonym);
  add_words(tokenize(term.element->description), in_prose);
}

void Vocabulary::add_name(std::string_view name, int weight) {
  const std::vector<Token> words = tokenize(name);
  if (words.empty()) return;
  std::vector<std::size_t>& named = by_key_[key_of(words)];
  if (named.empty() || named.back() != terms_.size() - 1) named.push_back(terms_.size() - 1);
  add_words(words, weight);
}

void Vocabulary::add_words(Tokens words, int weight) {
  for (const Token& word : words) by_stem_[word.stem].push_back({terms_.size() - 1, weight});
}

void Vocabulary::add_counter(const Model& model, MetricId id) {
  if (model[id].fault || !model[id].expr->refers_to(sql::Reference::To::Measure)) return;
  const DatasetId home = home_of(*model[id].expr);
  const sql::Expr& call = (*model[id].expr)[0];
  if (!call.is("COUNT") || call.arguments.size() != 1) return;
  const Key counted = call[0].refers_to(sql::Reference::To::Field) ? Key{FieldId{call[0].reference.index}} : Key();
  if (call[0].kind == sql::Expr::Kind::Keyword || std::ranges::contains(model[home].keys, counted)) {
    counters_[std::to_underlying(home)].push_back(id);
  }
  for (const RelationshipId up : model[home].up) {
    if (call.distinct && model[up].from_columns == counted) counters_[std::to_underlying(model[up].to)].push_back(id);
  }
}

std::vector<const Term*> Vocabulary::all(const Access& access) const {
  std::vector<const Term*> found;
  for (const Term& term : terms_) {
    if (term.is_seen(access)) found.push_back(&term);
  }
  return found;
}

std::vector<const Term*> Vocabulary::named(const std::string& key, const Access& access) const {
  std::vector<const Term*> found;
  const auto entry = by_key_.find(key);
  if (entry == by_key_.end()) return found;
  for (const std::size_t term : entry->second) {
    if (terms_[term].is_seen(access)) found.push_back(&terms_[term]);
  }
  return found;
}

std::vector<int> Vocabulary::weights_of(const std::string& stem, const Access& access) const {
  std::vector<int> weights(terms_.size());
  for (auto entry = by_stem_.lower_bound(stem); entry != by_stem_.end() && entry->first.starts_with(stem); ++entry) {
    const bool is_whole = entry->first == stem;
    if (!is_whole && (stem.size() < 3 || is_digit(stem[0]))) break;
    for (const auto [term, weight] : entry->second) {
      if (terms_[term].is_seen(access)) weights[term] = std::max(weights[term], is_whole ? weight : weight / 2);
    }
  }
  return weights;
}

std::vector<const Term*> Vocabulary::ranked(Tokens words, const Access& access) const {
  if (words.empty()) return all(access);
  std::vector<int> scores(terms_.size());
  std::vector<Token> meant(words.begin(), words.end());
  for (Token& word : meant) {
    std::vector<int> weights = weights_of(word.stem, access);
    if (std::ranges::none_of(weights, std::identity())) {
      word.stem = respelled(word, access, {});
      if (!word.stem.empty()) weights = weights_of(word.stem, access);
    }
    std::ranges::transform(scores, weights, scores.begin(), std::plus());
  }
  for (const Term* term : named(key_of(meant), access)) scores[term - terms_.data()] += whole_name;

  // What matches less than two fifths as well as the best, but for its whole name, is noise.
  int best = 0;
  for (const int score : scores) best = std::max(best, score % whole_name);
  const int least = words.size() > 1 ? std::max(1, best * 2 / 5) : 1;
  std::vector<const Term*> found;
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    if (scores[i] >= least) found.push_back(&terms_[i]);
  }
  std::ranges::stable_sort(found, std::greater(), [&](const Term* term) { return scores[term - terms_.data()]; });
  return found;
}

std::string Vocabulary::respelled(const Token& token, const Access& access, const KnownValues& values) const {
  if (token.kind != Token::Kind::Word || token.word.size() < min_misspelt_bytes) return {};
  // Another first letter is another word: "spending" is no slip for "pending".
  const std::string first = token.stem.substr(0, 1);
  Suggestions suggestions(token.stem);
  const auto is_in_name = [&](const Posting& posting) {
    return posting.weight > in_prose && terms_[posting.term].is_seen(access);
  };
  for (auto entry = by_stem_.lower_bound(first); entry != by_stem_.end() && entry->first.starts_with(first); ++entry) {
    if (std::ranges::any_of(entry->second, is_in_name)) suggestions.offer(entry->first);
  }
  for (const auto& list : values) {
    for (const auto& [key, position] : list->by_key) {
      for (const std::string_view word : split(key, " ")) {
        if (word.starts_with(first)) suggestions.offer(word);
      }
    }
  }
  std::string meant = suggestions.clear_favourite().value_or("");
  // A word with an ending of its own is another word too: "refunded" is not "refund".
  return meant == token.stem || token.stem.size() > meant.size() + 1 ? "" : meant;
}

}  // namespace steelyard::language
