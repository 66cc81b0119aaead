// Plans each kind of derived metric. `reference` holds the base and the other arguments. Each returns the metric's
// value over the planner's slots, groups and lookups.
#pragma once

#include "plan/planner.h"

namespace steelyard {

// comparisons.cpp
const sql::Expr* plan_derivation(Planner& planner, const Offset& offset, const sql::Expr& reference,
                                 const Origin& origin);
const sql::Expr* plan_derivation(Planner& planner, const Baseline& baseline, const sql::Expr& reference,
                                 const Origin& origin);

// window_function.cpp, with time_windows.cpp and result_windows.cpp
const sql::Expr* plan_derivation(Planner& planner, const Window& window, const sql::Expr& reference,
                                 const Origin& origin);

// levels.cpp
const sql::Expr* plan_derivation(Planner& planner, const Finer& finer, const sql::Expr& reference,
                                 const Origin& origin);
const sql::Expr* plan_derivation(Planner& planner, const Coarser& coarser, const sql::Expr& reference,
                                 const Origin& origin);

// credits.cpp
const sql::Expr* plan_derivation(Planner& planner, const Credit& credit, const sql::Expr& reference,
                                 const Origin& origin);

// spans.cpp
const sql::Expr* plan_derivation(Planner& planner, const Span& span, const sql::Expr& reference, const Origin& origin);
/// In the place of `plan_scan`, for the measures of a span.
void plan_spanning_scan(Planner& planner, Scan& scan, const Origin& origin);

// balances.cpp
const sql::Expr* plan_derivation(Planner& planner, const Balance& balance, const sql::Expr& reference,
                                 const Origin& origin);
/// True for the rows of `scan` that make the balance.
const sql::Expr* is_balance_row(Planner& planner, Scan& scan, const Origin& origin);

/// The rest are values of a row, which entities.h plans.
const sql::Expr* plan_derivation(Planner& /*planner*/, const auto& /*kind*/, const sql::Expr& /*reference*/,
                                 const Origin& /*origin*/) {
  throw Error("internal_error", "A value of a row stands outside any aggregate.");
}

/// Whether it can give a row to a group in which its base has none.
inline bool may_add_rows(const Derivation& derivation) {
  const auto* window = std::get_if<Window>(&derivation.kind);
  return window
             ? window->is_over_time()
             : std::holds_alternative<Offset>(derivation.kind) || std::holds_alternative<Baseline>(derivation.kind) ||
                   std::holds_alternative<Span>(derivation.kind);
}

/// `value`, or where that is NULL, what the derivation's base counts as in an empty period.
inline const sql::Expr* or_empty(const sql::Expr* value, const Derivation& derivation, sql::Builder& build) {
  return derivation.empty_value ? build.call("COALESCE", {value, derivation.empty_value}) : value;
}

}  // namespace steelyard
