// The OpenAPI document of the REST API, derived from the operation table.
#pragma once

#include <span>

#include "http/rest.h"

namespace steelyard::http {

Json openapi_document(std::span<const Route> routes, bool asks_for_key);

}  // namespace steelyard::http
