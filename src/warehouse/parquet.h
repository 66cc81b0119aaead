// Rows as a Parquet file.
#pragma once

#include <cstdio>
#include <memory>

#include "result/rows.h"

namespace steelyard {

/// Writes the whole file at `end`; `file` may be a pipe. Rows wait in a private temporary folder.
/// Types are kept, but a number of more than 38 digits makes its column text.
std::unique_ptr<RowSink> parquet_writer(std::FILE* file);

}  // namespace steelyard
