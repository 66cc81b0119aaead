// Writes values as the text that a Cell holds.
#pragma once

#include <cstdint>
#include <string>

#include "base/type.h"

namespace steelyard {

inline constexpr std::int64_t microseconds_per_day = 86'400'000'000;

/// `unscaled` divided by 10^`scale`.
void append_decimal(std::string& out, __int128 unscaled, int scale = 0);
void append_float(std::string& out, double value);
void append_float(std::string& out, float value);

// These count from 1970-01-01 00:00, and take any year.
void append_date(std::string& out, std::int64_t days);
void append_time(std::string& out, std::int64_t microseconds);
void append_timestamp(std::string& out, std::int64_t microseconds, Type type);

/// The narrowest type that holds the values of both: String where nothing else does. Unknown adds nothing.
Type common_type(Type a, Type b);

}  // namespace steelyard
