// Time fields, buckets and ranges.
#pragma once

#include "plan/plan.h"

namespace steelyard {

bool uses_metric_time(const BoundQuery& query);

/// What metric_time means for a measure of `home` whose metric declares `declared`.
FieldId time_field_of(DatasetId home, std::optional<FieldId> declared, const Context& context);

// `value` is the SQL of `field`. Both refuse what is finer than the field is stored.

const sql::Expr* bucket(const sql::Expr* value, FieldId field, Grain grain, Plan& plan, const Context& context);
/// Comparisons of the bare value, so that indexes and partitions prune.
sql::ExprList bounds(const sql::Expr* value, FieldId field, const BoundQuery::Range& range, Plan& plan,
                     const Context& context);

/// States in the plan what was chosen for the caller, and which periods would be partial.
void note_time(Plan& plan, const BoundQuery& query, const Context& context);

}  // namespace steelyard
