// Says in words how a plan gets its answer.
#pragma once

#include "plan/plan.h"
#include "sql/dialect.h"

namespace steelyard {

/// An object with `plan`, a list of sentences, and `chosen_paths`.
Json explain(const Plan& plan, const Context& context, const sql::Dialect& dialect);

}  // namespace steelyard
