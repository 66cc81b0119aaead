// Puts rows into DuckDB, for CSV files on their way in and Parquet on its way out.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "result/rows.h"
#include "warehouse/duckdb/session.h"

namespace steelyard::duckdb {

/// Holds rows as text in a temporary table of the session, since the widths of decimals are known only at the end.
class StagedRows final : public RowSink {
 public:
  explicit StagedRows(Session& session);

  void begin(std::span<const Column> columns) override;
  bool row(std::span<const Cell> cells) override;
  void end() override;

  /// After `end`: a query for the rows, with their names and the narrowest types that lose nothing.
  std::string typed_query() const;

 private:
  struct Extent {
    Column column;
    std::size_t whole_digits = 1;
    std::size_t fraction_digits = 0;

    void cover(const Cell& cell);
    std::string sql_type() const;
  };

  void check(State state) const;

  Session& session_;
  Owned appender_;
  std::vector<Extent> extents_;
};

}  // namespace steelyard::duckdb
