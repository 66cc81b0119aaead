// What one call may know of a model's words and of its dimensions' values. Both are kept for as long as the snapshot.
#pragma once

#include "engine/compilation.h"
#include "language/vocabulary.h"
#include "service/operation.h"

namespace steelyard {

/// A dimension with more values is searched in the warehouse, and its values are not words of a question.
inline constexpr std::size_t max_known_values = 1000;

class Glossary {
 public:
  explicit Glossary(const Call& call) : Glossary(call, call.engine.snapshot()) {}
  Glossary(const Call& call, std::shared_ptr<const Snapshot> snapshot);

  const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }
  const Access& access() const { return access_; }
  const language::Vocabulary& vocabulary() const { return snapshot_->vocabulary(); }

  /// The declared ones, else the warehouse's under the caller's policies. `search` narrows a large dimension.
  std::shared_ptr<const language::Values> values_of(FieldId field, std::string_view search = {}) const;
  /// Leaves out a field whose values can't be had.
  language::KnownValues known_values(const std::vector<FieldId>& fields) const;
  /// `unknown_value`, for each text that a filter compares a small dimension with, and that it does not have.
  std::vector<Warning> unknown_values(const BoundQuery& query) const { return values_missing(query, false); }
  /// The same by the values that the model lists, with no warehouse touched.
  std::vector<Warning> undeclared_values(const BoundQuery& query) const { return values_missing(query, true); }

 private:
  std::vector<Warning> values_missing(const BoundQuery& query, bool only_declared) const;
  bool has_declared(FieldId field) const;
  std::shared_ptr<const language::Values> declared(FieldId field) const;
  std::shared_ptr<const language::Values> read(FieldId field, std::string_view search,
                                               std::optional<Session>& session) const;

  const Call& call_;
  std::shared_ptr<const Snapshot> snapshot_;
  Access access_;
};

}  // namespace steelyard
