// Reads the arrays of Arrow's C data interface as cells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "result/text_cells.h"

struct ArrowArray;
struct ArrowSchema;

namespace steelyard {

/// Unknown for a type that can't be read: lists, structs and the like.
Type arrow_type(const ArrowSchema& schema);

/// An array and its schema.
struct ArrowColumn {
  const ArrowSchema* schema;
  const ArrowArray* array;

  ArrowColumn child(int index) const;
  bool is_null(std::int64_t row) const;
  /// The rows of its child that a row of a list holds: the first, and one past the last.
  std::pair<std::int64_t, std::int64_t> items(std::int64_t row) const;
  /// Of a string or a binary array.
  std::string_view bytes(std::int64_t row) const;
  /// `type` is the `arrow_type` of the schema.
  void read(std::int64_t row, Type type, TextCells& cells, std::size_t index) const;

 private:
  template <class T>
  T at(std::int64_t row) const;
  std::int64_t integer(std::int64_t row) const;
  std::int64_t microseconds(std::int64_t row) const;
  void append_value(std::int64_t row, Type type, std::string& out) const;
};

}  // namespace steelyard
