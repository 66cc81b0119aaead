// Notices that a data file has changed.
#pragma once

#include <string>

namespace steelyard {

/// A text that changes when the file is written, replaced, created or removed.
std::string file_stamp(const std::string& path);

}  // namespace steelyard
