// The operations that say what a model holds and what this server can do.
#pragma once

#include "service/operation.h"

namespace steelyard {

Json list_metrics(const Call& call);
Json list_dimensions(const Call& call);
Json list_datasets(const Call& call);
Json describe_metric(const Call& call);
Json get_capabilities(const Call& call);

}  // namespace steelyard
