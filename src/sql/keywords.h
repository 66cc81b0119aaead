// The words that warehouses do not take as a bare name.
#pragma once

#include <cstdint>
#include <string_view>

namespace steelyard::sql {

/// Each list adds to the common one, and may be too long, since quotes that were not needed do no harm.
enum class Keywords : std::uint8_t {
  Common,
  Sqlite,
  Redshift,
  MySql,
  Oracle,
  Others,
  /// For a warehouse that reserves hundreds of words, and more with each release.
  EveryWord,
};

bool is_reserved(std::string_view word, Keywords keywords);

}  // namespace steelyard::sql
