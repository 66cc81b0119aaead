// Turns a plan into a SQL statement.
#pragma once

#include "plan/plan.h"
#include "sql/select.h"

namespace steelyard {

/// Adds a warning to `plan` if policies leave rows out.
sql::Statement lower(Plan& plan, const Context& context);

/// Gives one duplicate of the claimed key, if there is any, and how many rows have it.
sql::Statement duplicate_finder(const KeyClaim& claim, const Context& context);

/// Gives no rows, but a column of the field's type.
sql::Statement type_probe(FieldId field, const Context& context);

}  // namespace steelyard
