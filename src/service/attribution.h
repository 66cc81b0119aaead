// The operation that says why a metric moved between two periods.
#pragma once

#include "service/operation.h"

namespace steelyard {

Json attribute_metric(const Call& call);
Json rehearse_attribute_metric(const Call& call);

}  // namespace steelyard
