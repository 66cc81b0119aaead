// Reads the expression language.
#pragma once

#include <cstddef>
#include <string_view>

#include "sql/syntax.h"
#include "sql/vendors.h"

namespace steelyard::sql {

inline constexpr std::size_t max_expression_bytes = std::size_t{256} << 10;
inline constexpr int max_expression_depth = 250;
inline constexpr std::size_t max_list_length = 10'000;

/// `text` must be one whole expression, and must outlive the result.
const Syntax& parse(std::string_view text, Arena& arena, const Vendor& vendor = {});

}  // namespace steelyard::sql
