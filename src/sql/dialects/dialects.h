// Each dialect, described in a file of its own. One may start from another.
#pragma once

#include "sql/dialect.h"

namespace steelyard::sql {

Dialect duckdb();

}  // namespace steelyard::sql
