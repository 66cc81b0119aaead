// Turns one scan into the FROM and WHERE of a select.
#pragma once

#include "plan/plan.h"
#include "plan/tables.h"

namespace steelyard {

/// A select that has no columns yet, and what it can give.
struct Relation {
  sql::Select select;
  sql::ExprList groups;
  /// One for each of the plan's measures; null for those that it does not have.
  sql::ExprList measures;
  /// Whether the measures are aggregate calls, so that the select must be grouped.
  bool aggregates = true;
};

Relation lower_scan(Plan& plan, std::size_t index, Tables& tables, const Context& context);

}  // namespace steelyard
