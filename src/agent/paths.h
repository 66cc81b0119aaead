// Where a path really leads.
#pragma once

#include <filesystem>

namespace steelyard {

namespace fs = std::filesystem;

/// Absolute, with the links followed as far as the path exists. One that can't be followed, as a loop, keeps its links.
fs::path resolved(const fs::path& path);
/// Whether `path` is `folder` or below it. Both must be resolved.
bool lies_in(const fs::path& path, const fs::path& folder);

}  // namespace steelyard
