// The words of one model, indexed once, and the values of its dimensions.
#pragma once

#include <map>
#include <unordered_map>

#include "language/tokens.h"
#include "policy/access.h"

namespace steelyard::language {

/// Something that the model names. A role is a relationship that is one of several ways to its dataset.
struct Term {
  enum class Kind : std::uint8_t { Metric, Segment, Field, Dataset, Role };

  Kind kind = Kind::Metric;
  std::uint32_t index = 0;
  const Element* element = nullptr;
  /// As a caller writes it.
  std::string_view id;

  bool is_seen(const Access& access) const;
};

/// The values of one field, as one caller may see them.
struct Values {
  Values(FieldId field, std::vector<std::string> texts, bool is_complete);

  FieldId field;
  std::vector<std::string> texts;
  /// False where the field has more. They are then not indexed.
  bool is_complete;
  std::unordered_multimap<std::string, std::size_t> by_key;
};

using KnownValues = std::vector<std::shared_ptr<const Values>>;

/// Is for all callers: whatever comes out of it has passed an `Access`.
class Vocabulary {
 public:
  explicit Vocabulary(const Model& model);

  /// In the model's order.
  std::vector<const Term*> all(const Access& access) const;
  /// Those with a name or a synonym whose `key_of` is `key`.
  std::vector<const Term*> named(const std::string& key, const Access& access) const;
  /// Best first, by the names, synonyms and descriptions that have these words. With none, `all`.
  std::vector<const Term*> ranked(Tokens words, const Access& access) const;
  /// The one word of a name or a value that `token` is a slip of the finger from; else empty.
  std::string respelled(const Token& token, const Access& access, const KnownValues& values) const;
  /// The metrics that count the dataset's rows, or the different references to them.
  const std::vector<MetricId>& counters_of(DatasetId dataset) const { return counters_[std::to_underlying(dataset)]; }

 private:
  struct Posting {
    std::size_t term;
    int weight;
  };

  void add(const Term& term);
  void add_name(std::string_view name, int weight);
  void add_words(Tokens words, int weight);
  void add_counter(const Model& model, MetricId id);
  /// For each term, the weight of its best match.
  std::vector<int> weights_of(const std::string& stem, const Access& access) const;

  std::vector<Term> terms_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_key_;
  /// Ordered, so that words with one beginning are neighbours.
  std::map<std::string, std::vector<Posting>> by_stem_;
  std::vector<std::vector<MetricId>> counters_;
};

/// Whether a question could name the field's values: it may hold text.
bool has_nameable_values(const Field& field);

}  // namespace steelyard::language
