// The words that some warehouse does not take as a bare name.
#pragma once

#include <string_view>

namespace steelyard::sql {

/// One list serves every dialect, since quotes that were not needed do no harm.
bool is_reserved(std::string_view word);

}  // namespace steelyard::sql
