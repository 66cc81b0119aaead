// Turns one scan into the FROM and WHERE of a select.
#pragma once

#include "plan/plan.h"

namespace steelyard {

Relation lower_scan(Plan& plan, std::size_t index, const Context& context);

}  // namespace steelyard
