// The Warehouse behind each profile.
#pragma once

#include <memory>

#include "warehouse/profile.h"
#include "warehouse/warehouses.h"

namespace steelyard {

/// Never fails: a broken profile is refused when it is used.
std::unique_ptr<Warehouse> pooled_warehouse(WrittenProfile profile);

}  // namespace steelyard
