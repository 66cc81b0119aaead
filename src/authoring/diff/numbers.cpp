#include "authoring/diff/numbers.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <unordered_map>

#include "authoring/digits.h"
#include "base/text.h"
#include "engine/execution.h"
#include "result/formats.h"

namespace steelyard {
namespace {

constexpr std::size_t max_shown_rows = 10;

/// The answer to a query of one metric.
struct Figures : RowSink {
  struct Row {
    Json groups;
    Json value;
    bool is_float;
  };

  void begin(std::span<const Column> columns) override {
    for (const Column& column : columns.first(columns.size() - 1)) group_names.push_back(column.name);
  }
  bool row(std::span<const Cell> cells) override {
    Json groups = Json::array();
    for (const Cell& cell : cells.first(cells.size() - 1)) groups.push(to_json(cell));
    rows.push_back({std::move(groups), to_json(cells.back()), cells.back().type == Type::Float});
    return true;
  }

  std::vector<std::string> group_names;
  std::vector<Row> rows;
  bool is_truncated = false;
};

Figures figures_of(const ModelVersion& version, Json query, const Measuring& on) {
  // A rollup holds the numbers of only one of the two versions.
  query.set("skip_rewrites", "read_rollups");
  Compilation compilation(version.model(), on.caller, query, sql::dialect_named(on.warehouse.dialect()));
  Figures figures;
  figures.is_truncated =
      execute(compilation, on.engine, *version.snapshot, on.warehouse, max_compared_rows, figures, on.supervision)
          .truncated;
  return figures;
}

bool same_figure(const Figures::Row& a, const Figures::Row& b) {
  if (!a.value.is_number() || !b.value.is_number()) return a.value == b.value;
  if (!a.is_float && !b.is_float) return without_idle_zeros(a.value.text()) == without_idle_zeros(b.value.text());
  // Doubles that are added in another order differ in their last digits.
  const double x = std::strtod(a.value.text().c_str(), nullptr);
  const double y = std::strtod(b.value.text().c_str(), nullptr);
  return std::abs(x - y) <= 1e-11 * std::max(std::abs(x), std::abs(y));
}

Numbers compared(const Json& query, const Figures& before, const Figures& after) {
  Numbers numbers{query, after.group_names};
  numbers.columns.insert(numbers.columns.end(), {"before", "after"});
  const bool is_cut = before.is_truncated || after.is_truncated;
  if (is_cut) numbers.note = fmt::format("Only groups among the first {} of both were compared.", max_compared_rows);
  const auto count = [&](const Figures::Row* old, const Figures::Row* now) {
    if (is_cut && (!old || !now)) return;
    ++numbers.compared;
    if ((old && now && same_figure(*old, *now)) || ++numbers.differing > max_shown_rows) return;
    Json& row = numbers.rows.emplace_back((old ? old : now)->groups);
    row.push(old ? old->value : Json("no row"));
    row.push(now ? now->value : Json("no row"));
  };
  std::unordered_map<std::string, const Figures::Row*> unmatched;
  for (const Figures::Row& row : after.rows) unmatched.emplace(row.groups.dump(), &row);
  for (const Figures::Row& row : before.rows) {
    const auto now = unmatched.extract(row.groups.dump());
    count(&row, now ? now.mapped() : nullptr);
  }
  for (const Figures::Row& row : after.rows) {
    if (unmatched.contains(row.groups.dump())) count(nullptr, &row);
  }
  return numbers;
}

Numbers measured(const Json& query, Changes& changes, const ModelVersion& before, const ModelVersion& after,
                 const Measuring& measuring) {
  std::optional<Figures> old;
  try {
    old = figures_of(before, query, measuring);
    return compared(query, *old, figures_of(after, query, measuring));
  } catch (const Error& error) {
    // Any other error would come for every query, or says nothing about the model.
    if (!has_word("warehouse_error key_not_unique unsupported_by_dialect unknown_metric unknown_dimension timeout",
                  error.code)) {
      throw;
    }
    if (old && error.code != "timeout") changes.add_breakage(query, {error.code, error.message});
    return {.query = query, .note = fmt::format("It fails {}: {}", old ? "after" : "before", error.message)};
  }
}

}  // namespace

void add_numbers(Changes& changes, const ModelVersion& before, const ModelVersion& after, const Measuring& measuring) {
  std::size_t done = 0;
  for (MeaningChange& change : changes.meanings) {
    if (change.queries.empty()) continue;
    if (++done > max_measured_changes) {
      change.numbers = {.query = change.queries.front(),
                        .note = fmt::format("Only the first {} changes are run.", max_measured_changes)};
      continue;
    }
    // A total that is the same may still be made up differently.
    for (const Json& query : change.queries) {
      const Numbers& numbers = change.numbers.emplace(measured(query, changes, before, after, measuring));
      if (numbers.differing > 0 || !numbers.note.empty()) break;
    }
  }
}

}  // namespace steelyard
