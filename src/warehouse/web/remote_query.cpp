#include "warehouse/web/remote_query.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "base/text.h"
#include "warehouse/driver.h"
#include "warehouse/read_only.h"

namespace steelyard {

using namespace std::chrono_literals;

RunningQuery::~RunningQuery() {
  try {
    if (cancel_) cancel_(within(2s));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller must hear why the query stopped, not this.
  }
}

void RunningQuery::wait(const Interruption& interruption) {
  pause(delay_, interruption);
  delay_ = std::min(delay_ * 3 / 2, 1000ms);
}

void RemoteConnection::run(std::string_view sql, RowSink& sink, const Interruption& interruption) {
  require_reading_query(sql, [&](std::string_view probe, RowSink& none) { stream(probe, none, interruption); });
  stream(sql, sink, interruption);
  sink.end();
}

std::vector<ListedTable> RemoteConnection::tables(const Interruption& interruption) {
  return listed_tables(*this, standard_table_listing, interruption);
}

std::string random_uuid() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-a{:03x}-{:04x}{:08x}", random(), random() >> 16, random() >> 20,
                     random() >> 20, random() >> 16, random());
}

std::string seconds_allowed(const Interruption& interruption) {
  const auto left = interruption.time_left();
  return left ? std::to_string(std::chrono::ceil<std::chrono::seconds>(*left).count() + 1) : "";
}

Type type_by_prefix(std::string_view name, std::initializer_list<std::pair<std::string_view, Type>> prefixes) {
  const std::string lower = to_lower(name);
  const auto* const found =
      std::ranges::find_if(prefixes, [&](const auto& entry) { return lower.starts_with(entry.first); });
  return found == prefixes.end() ? Type::Opaque : found->second;
}

void JsonRows::decode_text(TextCells& cells, std::size_t index, Type type, const Json& value) {
  if (value.is_scalar()) {
    cells.set(index, type, value.text());
  } else {
    cells.write(index, Type::Opaque, [&](std::string& out) { value.dump_to(out); });
  }
}

JsonRows::JsonRows(std::vector<Column> columns, RowSink& sink, Decoder decode)
    : columns_(std::move(columns)), sink_(sink), decode_(decode), cells_(columns_.size()) {
  sink_.begin(columns_);
}

bool JsonRows::deliver(const Json& rows) {
  for (const Json& row : rows.items()) {
    if (row.items().size() != columns_.size()) {
      throw Error("warehouse_error", "The warehouse sent a row that does not fit its columns.");
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      cells_.set_null(i);
      if (const Json& value = row.items()[i]; !value.is_null()) decode_(cells_, i, columns_[i].type, value);
    }
    ++delivered_;
    if (!sink_.row(cells_.row())) return false;
  }
  return true;
}

void JsonRows::expect_total(const Json& total) const {
  if (total.is_null() || total.text() == std::to_string(delivered_)) return;
  throw Error("warehouse_error",
              fmt::format("The warehouse sent {} of the result's {} rows.", delivered_, excerpt(total.text())));
}

}  // namespace steelyard
