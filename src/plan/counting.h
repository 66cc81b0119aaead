// Each home row counts at most once in a group: what that forbids, what it relies on, and how it is done.
#pragma once

#include "plan/plan.h"

namespace steelyard {

/// Chooses how the scan at `index` counts, and adds its key claims and warnings. Refuses with `fan_out_risk`.
void plan_counting(Plan& plan, std::size_t index, const BoundQuery& query, const Context& context);

/// Whether groups that share rows can't be mistaken for a split of this aggregate's total.
bool is_safe_under_overlap(const sql::Expr& aggregate);

/// The one fan-out beyond which all of `expr` lies: 0 where none of it lies beyond any, nothing where it is mixed.
std::optional<JoinTree::NodeId> fan_out_of(const sql::Expr& expr, const JoinTree& joins);

}  // namespace steelyard
