// Writes a file so that no reader, and no crash, ever finds it half written.
#pragma once

#include <string>
#include <string_view>

namespace steelyard {

/// Follows links, makes missing folders, and keeps an old file's permissions. Refuses with `write_failed`.
void replace_file(const std::string& path, std::string_view content);

}  // namespace steelyard
