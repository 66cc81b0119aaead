// What an expression gives on a row that an outer join padded with NULLs.
#pragma once

#include "sql/expression.h"

namespace steelyard::sql {

/// Whether `expr` is certain to be NULL when all the columns that it reads are.
bool is_null_on_padding(const Expr& expr);

/// Whether `condition` is certain not to be true when all the columns that it reads are NULL.
bool rejects_padding(const Expr& condition);

}  // namespace steelyard::sql
