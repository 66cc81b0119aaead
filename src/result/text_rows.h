// A small result, kept whole.
#pragma once

#include <string>
#include <vector>

#include "result/rows.h"

namespace steelyard {

/// NULL is kept as the empty text.
class TextRows final : public RowSink {
 public:
  void begin(std::span<const Column> described) override { columns.assign(described.begin(), described.end()); }

  bool row(std::span<const Cell> cells) override {
    auto& texts = rows.emplace_back();
    for (const Cell& cell : cells) texts.emplace_back(cell.text);
    return true;
  }

  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

}  // namespace steelyard
