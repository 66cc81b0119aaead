#include "warehouse/duckdb/staged_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "result/cell_text.h"
#include "warehouse/quoting.h"

namespace steelyard::duckdb {
namespace {

/// The most digits that DuckDB keeps in 64 bits, and in 128.
constexpr std::size_t narrow_digits = 18;
constexpr std::size_t wide_digits = 38;

}  // namespace

StagedRows::StagedRows(Session& session)
    : session_(session), appender_([](Handle* appender) { api().destroy_appender(appender); }) {}

void StagedRows::begin(std::span<const Column> columns) {
  std::vector<std::string> definitions;
  for (const Column& column : columns) {
    definitions.push_back(fmt::format("c{} VARCHAR", extents_.size()));
    extents_.push_back({column});
  }
  session_.execute(fmt::format("CREATE TEMPORARY TABLE staged ({})", join(definitions, ", ")));
  check(api().create_appender(session_.handle(), nullptr, "staged", appender_.out()));
}

bool StagedRows::row(std::span<const Cell> cells) {
  const Api& c = api();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Cell& cell = cells[i];
    extents_[i].cover(cell);
    check(cell.is_null() ? c.append_null(appender_) : c.append_text(appender_, cell.text.data(), cell.text.size()));
  }
  check(c.end_row(appender_));
  return true;
}

void StagedRows::end() {
  check(api().close_appender(appender_));
}

void StagedRows::check(State state) const {
  if (state == 0) return;
  const char* said = api().appender_error(appender_);
  throw failure(said ? said : "It took no more rows.");
}

std::string StagedRows::typed_query() const {
  std::vector<std::string> items;
  items.reserve(extents_.size());
  for (const Extent& extent : extents_) {
    items.push_back(fmt::format("staged.c{}::{} AS {}", items.size(), extent.sql_type(), sql_name(extent.column.name)));
  }
  return fmt::format("SELECT {} FROM temp.staged", join(items, ", "));
}

void StagedRows::Extent::cover(const Cell& cell) {
  if (cell.type != column.type) column.type = common_type(column.type, cell.type);
  if (cell.type != Type::Integer && cell.type != Type::Decimal) return;
  const std::string_view digits = cell.text.substr(cell.text.starts_with('-') ? 1 : 0);
  const std::size_t point = std::min(digits.find('.'), digits.size());
  whole_digits = std::max(whole_digits, point);
  if (point < digits.size()) fraction_digits = std::max(fraction_digits, digits.size() - point - 1);
  // Half of all 64-bit integers have one digit more than is sure to fit.
  const bool fits_64_bits = point <= narrow_digits || (point == narrow_digits + 1 && digits <= "9223372036854775807");
  if (column.type == Type::Integer && !fits_64_bits) column.type = Type::Decimal;
}

std::string StagedRows::Extent::sql_type() const {
  const std::size_t digits = whole_digits + fraction_digits;
  switch (column.type) {
    case Type::Boolean: return "BOOLEAN";
    case Type::Integer: return "BIGINT";
    case Type::Decimal:
      if (digits > wide_digits) return "VARCHAR";
      return fmt::format("DECIMAL({}, {})", digits > narrow_digits ? wide_digits : narrow_digits, fraction_digits);
    case Type::Float: return "DOUBLE";
    case Type::Date: return "DATE";
    case Type::Time: return "TIME";
    case Type::DateTime: return "TIMESTAMP";
    case Type::DateTimeTz: return "TIMESTAMPTZ";
    default: return "VARCHAR";
  }
}

}  // namespace steelyard::duckdb
