// Which fields a metric can be grouped by.
#pragma once

#include <vector>

#include "policy/access.h"

namespace steelyard {

/// Those that need neither `via` nor `allow_overlap`, the nearest datasets first. A dataset with several roles comes
/// once in each.
std::vector<FieldUse> groupable_fields(const Access& access, MetricId metric);

}  // namespace steelyard
