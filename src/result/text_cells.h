// Turns the text that a warehouse sends for a value into the text of a Cell.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "result/rows.h"

namespace steelyard {

/// One row at a time. A text that is not what its type promises becomes a String.
class TextCells {
 public:
  explicit TextCells(std::size_t count = 0) : cells_(count), rewritten_(count) {}

  /// `text` must last as long as the row. A Decimal with no fraction becomes an Integer, since warehouses disagree on
  /// which of the two a sum of integers is.
  void set(std::size_t index, Type type, std::string_view text);
  void set_null(std::size_t index) { cells_[index] = {}; }
  /// A DateTime or a DateTimeTz, counted from 1970.
  void set_timestamp(std::size_t index, Type type, std::int64_t microseconds);
  /// Bytes become `\x` and their hexadecimal digits.
  void set_bytes(std::size_t index, std::string_view bytes);
  /// Sets a cell to what `write` appends to the string that it is given.
  template <class Write>
  void write(std::size_t index, Type type, const Write& write) {
    rewritten_[index].clear();
    write(rewritten_[index]);
    cells_[index] = {type, rewritten_[index]};
  }

  std::span<const Cell> row() const { return cells_; }

 private:
  std::vector<Cell> cells_;
  std::vector<std::string> rewritten_;
};

}  // namespace steelyard
