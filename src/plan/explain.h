// Says in words how a plan gets its answer.
#pragma once

#include "plan/planning.h"
#include "sql/dialect.h"

namespace steelyard {

/// An object with `plan`, a list of sentences, and `chosen_paths`.
Json explain(const Planning& planning, const sql::Dialect& dialect);

}  // namespace steelyard
