// Joins a home to all that the query groups and filters by.
#pragma once

#include "plan/plan.h"

namespace steelyard {

/// Fills in the groups and filters of a new scan. `metric` is the one that it is for, to be named in errors.
void plan_scan(Scan& scan, Plan& plan, const BoundQuery& query, const Context& context, std::string_view metric);

}  // namespace steelyard
