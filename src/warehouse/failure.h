// What went wrong in a warehouse, as an Error that says what to do.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace steelyard {

enum class Cause : std::uint8_t { Other, Network, Tls, Authentication, Permission, MissingTable, MissingColumn };

/// A `warehouse_error` that quotes the start of what `engine`, such as "PostgreSQL", said.
Error warehouse_failure(std::string_view engine, Cause cause, std::string_view said);

}  // namespace steelyard
