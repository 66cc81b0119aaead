// Turns a plan into SQL.
#pragma once

#include "plan/plan.h"

namespace steelyard {

/// The plan's rows, in no order, with its shown metrics as the values. Takes the plan's stages.
Relation lower(Plan& plan, const Context& context);

}  // namespace steelyard
