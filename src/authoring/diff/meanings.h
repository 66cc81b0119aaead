// Boils what a part of a model computes down to a digest, which is equal in two versions if their numbers must be.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "model/paths.h"

namespace steelyard {

/// Names, spacing and the way that a definition is divided into fields and metrics leave the digest as it is.
struct Meaning {
  std::uint64_t digest = 0;
  /// All that went into it.
  std::set<const Element*> uses;
};

class Meanings {
 public:
  explicit Meanings(const Model& model) : model_(model) {}

  const Meaning& of(MetricId id);
  /// What it makes of its dataset's columns, whichever rows that has.
  Meaning of(FieldId id);
  Meaning of(const Segment& segment);
  Meaning of(const Relationship& relationship);
  /// What metric_time is for it.
  Meaning time_of(MetricId id);
  /// Which rows of `to` a query joins to those of `home`.
  const Meaning& route(DatasetId home, DatasetId to);
  /// The policies that bind its rows, those that propagate to it too.
  Meaning guards_of(DatasetId id);
  /// The fiscal periods that it draws, if the model has one.
  Meaning calendar_table();
  /// All of it that bears on which routes are taken, and on what they join.
  std::uint64_t as_link(const Relationship& one);

 private:
  using Digest = std::uint64_t;
  using Uses = std::set<const Element*>;

  /// The rows that an expression is about, and the way that led to them.
  struct Rows {
    std::optional<DatasetId> dataset;
    Digest digest = 0;
  };

  Rows rows_of(DatasetId id, Uses& uses);
  Digest value(const sql::Expr& expr, const Rows& rows, Uses& uses);
  Digest reference(const sql::Expr& expr, const Rows& rows, Uses& uses);
  Digest field(FieldUse use, Rows rows, Uses& uses);
  Digest parameter(const sql::Expr& expr) const;
  Digest derivation(const Derivation& derivation, Uses& uses);
  Digest join_of(const Relationship& relationship, Uses& uses);
  Digest paths(const PathRequest& request, Uses& uses);

  const Model& model_;
  bool is_in_policy_ = false;
  std::map<MetricId, Meaning> metrics_;
  std::map<std::pair<DatasetId, DatasetId>, Meaning> routes_;
};

}  // namespace steelyard
