// What every step of planning one statement needs.
#pragma once

#include <string_view>
#include <unordered_map>

#include "query/bound_query.h"

namespace steelyard {

/// What the warehouse has said. Planning works without it.
struct Facts {
  /// Of fields whose type the model does not give.
  std::unordered_map<FieldId, Type> types;
};

struct Notes;
class Tables;

struct Context {
  const Model& model;
  const Access& access;
  const Facts& facts;
  /// The caller's own, whichever question is being planned for it.
  const BoundQuery& question;
  sql::Builder& build;
  Notes& notes;
  Tables& tables;

  Type type_of(FieldId field) const;
  const Derivation& derivation(const sql::Expr& reference) const;

  /// `expr` with the question's values, or the defaults, for the model's parameters.
  const sql::Expr* with_parameters(const sql::Expr* expr) const;
  std::int64_t value_of(const Count& count, std::int64_t least) const;

 private:
  const Json& parameter(const sql::Expr& parameter) const;
};

/// Hands out names that differ from each other in more than letter case.
class UniqueNames {
 public:
  bool is_taken(std::string_view name) const;
  /// `wanted`, with a number after it if that is taken.
  std::string_view claim(std::string_view wanted, sql::Builder& build);

 private:
  Texts taken_;
};

}  // namespace steelyard
