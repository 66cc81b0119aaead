// What went wrong in a warehouse, as an Error that says what to do.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace steelyard {

enum class Cause : std::uint8_t { Other, Network, Tls, Authentication, Permission, MissingTable, MissingColumn };

/// The cause beside the first of the `marks` that `text` holds.
Cause cause_marked(std::string_view text, std::initializer_list<std::pair<std::string_view, Cause>> marks);

/// A `warehouse_error` that quotes the start of what `engine`, such as "PostgreSQL", said.
Error warehouse_failure(std::string_view engine, Cause cause, std::string_view said);

}  // namespace steelyard
