#include "engine/retyping.h"

namespace steelyard {
namespace {

bool stands_for(Type sent, Type meant) {
  if (meant == Type::Boolean) return sent == Type::Integer;
  return sent == Type::String && (is_calendar(meant) || meant == Type::Time);
}

}  // namespace

void Retyping::begin(std::span<const Column> columns) {
  std::vector<Column> retyped(columns.begin(), columns.end());
  for (std::size_t i = 0; i < std::min(columns.size(), select_.columns.size()); ++i) {
    const Type meant = select_.columns[i].value->type;
    // SQLite knows no type for a column that begins with NULL.
    if (columns[i].type != Type::Unknown && !stands_for(columns[i].type, meant)) continue;
    mistyped_.push_back(i);
    if (columns[i].type != Type::Unknown) retyped[i].type = meant;
  }
  if (!mistyped_.empty()) retyped_ = TextCells(columns.size());
  sink_.begin(retyped);
}

bool Retyping::row(std::span<const Cell> cells) {
  if (mistyped_.empty()) return sink_.row(cells);
  row_.assign_range(cells);
  for (const std::size_t i : mistyped_) {
    const Type meant = select_.columns[i].value->type;
    if (!stands_for(cells[i].type, meant)) continue;
    retyped_.set(i, meant, meant == Type::Boolean && cells[i].text != "0" ? "1" : cells[i].text);
    row_[i] = retyped_.row()[i];
  }
  return sink_.row(row_);
}

}  // namespace steelyard
