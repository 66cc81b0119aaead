// What every step of planning one query needs.
#pragma once

#include <string_view>
#include <unordered_map>

#include "policy/access.h"
#include "sql/expression.h"

namespace steelyard {

/// What the warehouse has said. Planning works without it.
struct Facts {
  /// Of fields whose type the model does not give.
  std::unordered_map<FieldId, Type> types;
};

struct Context {
  const Model& model;
  const Access& access;
  const Facts& facts;
  sql::Builder& build;

  Type type_of(FieldId field) const;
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
