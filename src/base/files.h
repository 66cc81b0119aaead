// Whole files in and out.
#pragma once

#include <cstddef>
#include <string>

namespace steelyard {

inline constexpr std::size_t max_file_bytes = std::size_t{64} << 20;

/// Refuses a file that can't be read, or is larger than `max_bytes`, as `unreadable_file`.
std::string read_file(const std::string& path, std::size_t max_bytes = max_file_bytes);

}  // namespace steelyard
