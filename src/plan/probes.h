// Statements that are run before a question's own. `context` is that question's.
#pragma once

#include "plan/plan.h"

namespace steelyard {

/// Gives one value of the claimed key that breaks the claim, if there is any, and how many rows do.
sql::Statement duplicate_finder(const KeyClaim& claim, const Context& context);
/// Gives no rows, but a column of the field's type.
sql::Statement type_probe(FieldId field, const Context& context);

}  // namespace steelyard
