// Cuts a list to what a call asks for and what its response can hold.
#pragma once

#include <functional>

#include "service/operation.h"

namespace steelyard {

/// Adds to `response` the `total`, the `next_offset` if there is more, and under `key` the items from the call's
/// `offset`. `item` makes the one at a position.
Json with_page(Json response, std::string_view key, std::size_t total, const std::function<Json(std::size_t)>& item,
               const Call& call);

}  // namespace steelyard
