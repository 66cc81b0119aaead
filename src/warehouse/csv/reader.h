// Reads a CSV file as typed rows. The whole file decides each column's type, and nothing is guessed.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "warehouse/connection.h"

namespace steelyard::csv {

inline constexpr std::size_t max_file_bytes = std::size_t{2} << 30;

/// A column that could not be read as it looks.
struct Doubt {
  std::string column;
  /// Its values have two readings, and the rows hold one of them. Otherwise it was read as text.
  bool is_ambiguous;
  /// Names the file, the line and the value.
  std::string message;
};

/// Refuses a file that is no table as `warehouse_error`.
std::vector<Doubt> read(const std::string& path, RowSink& sink, const Interruption& interruption);

}  // namespace steelyard::csv
