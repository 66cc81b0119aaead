// The operations on warehouse connections.
#pragma once

#include "service/operation.h"

namespace steelyard {

Json list_connections(const Call& call);
/// The same list, with what came of running a query on each. `ok` is false if any failed.
Json check_connections(const Call& call);

}  // namespace steelyard
