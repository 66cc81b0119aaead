// Adds the periods that a result lacks.
#pragma once

#include "plan/lowering/relations.h"

namespace steelyard {

/// Refuses a question that does not have exactly one time bucket.
Axis fill_axis(const BoundQuery& query, const Context& context);

/// `rows`, and a row of NULL values in each missing period of each combination of its other groups.
Relation filled(Relation rows, const Axis& axis, const ColumnNames& names, const Context& context);

}  // namespace steelyard
