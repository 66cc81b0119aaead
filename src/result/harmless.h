// Text that a terminal shows, and does not obey.
#pragma once

#include <string>
#include <string_view>

namespace steelyard {

/// `text` on one line, with its control characters written as escapes.
std::string harmless(std::string_view text);

}  // namespace steelyard
