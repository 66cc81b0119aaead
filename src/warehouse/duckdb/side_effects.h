// The gap in DuckDB's own lock-down: table functions that change the database's state from inside a SELECT.
#pragma once

#include <string_view>

#include "warehouse/duckdb/session.h"

namespace steelyard::duckdb {

/// Refuses a query that calls such a function, or one that runs a string as SQL and so could hide the call.
void refuse_side_effects(Session& session, std::string_view sql);

}  // namespace steelyard::duckdb
