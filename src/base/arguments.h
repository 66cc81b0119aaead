// Reads the values that a caller sent. A value of the wrong kind is refused as `invalid_query`, naming its key.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/json.h"

namespace steelyard {

// Null stands for an absent value throughout.

std::string_view text_argument(const Json& value, std::string_view key);
bool flag_argument(const Json& value, std::string_view key);
/// A whole number, `least` or more.
std::optional<std::int64_t> count_argument(const Json& value, std::string_view key, std::int64_t least = 0);
/// A lone value counts as a list of one.
std::span<const Json> one_or_many(const Json& value);

[[noreturn]] void refuse_argument(const Json& value, std::string_view key, std::string_view wanted);

/// Refuses a key that is not among `known`, which has spaces between its names, and suggests the nearest.
void check_keys(const Json& object, std::string_view known, std::string_view code = "invalid_query");

}  // namespace steelyard
