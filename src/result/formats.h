// The forms in which rows are shown. Each writer flushes its file at `end`, and never closes it.
#pragma once

#include <cstdio>
#include <memory>

#include "base/json.h"
#include "result/rows.h"

namespace steelyard {

/// A decimal is a number with all its digits, an integer beyond 2^53 is a string, and NaN and infinities are null.
Json to_json(const Cell& cell);

/// NULL is an empty field, and the empty string is "". Text that a spreadsheet would run gets a leading apostrophe.
std::unique_ptr<RowSink> csv_writer(std::FILE* file);
/// One object on each line, with the values of `to_json`.
std::unique_ptr<RowSink> jsonl_writer(std::FILE* file);
/// An aligned table. Its first 10,000 rows set the widths; later ones stream.
std::unique_ptr<RowSink> table_writer(std::FILE* file, bool colour);

}  // namespace steelyard
