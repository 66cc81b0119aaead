#include "plan/lowering/fill.h"

#include <fmt/format.h>

#include "plan/derived/axis.h"
#include "plan/notes.h"
#include "plan/periods.h"

namespace steelyard {
namespace {

constexpr std::int64_t max_filled_periods = 100'000;

}  // namespace

Axis fill_axis(const BoundQuery& query, const Context& context) {
  const std::optional<std::size_t> column = only_bucket(query);
  if (!column) {
    throw Error("time_axis_not_grouped", "`fill` needs exactly one time bucket in `group_by`.",
                "Group by one, such as metric_time:month.");
  }
  std::vector<MeasureTime> times;
  times.reserve(context.notes.time_fields.size());
  for (const FieldId field : context.notes.time_fields) times.push_back({.field = field});
  const Axis axis = axis_at(*column, query, times, context);
  if (axis.start && axis.end && axis.period.grain <= Grain::Day &&
      axis.start->plus(max_filled_periods, axis.period.grain) < axis.end) {
    throw Error("invalid_query", fmt::format("`fill` would add more than {} periods.", max_filled_periods),
                "Use a coarser grain.");
  }
  return axis;
}

Relation filled(Relation rows, const Axis& axis, const ColumnNames& names, const Context& context) {
  sql::Builder& build = context.build;
  const Stored found = store(std::move(rows), "found", names, context);
  Stored bounds{.values = {nullptr, nullptr}};
  if (!axis.start || !axis.end) {
    Relation extent = found.read();
    extent.groups.clear();
    extent.values = {build.call("MIN", {found.groups[axis.column]}), build.call("MAX", {found.groups[axis.column]})};
    bounds = store(std::move(extent), "found_periods", {{}, {"first_period", "last_period"}}, context);
  }
  const sql::Expr* first =
      axis.start ? start_literal(axis.period.floor(*axis.start), axis.period, build) : bounds.values[0];
  const sql::Expr* last =
      axis.end ? start_literal(axis.period.last_before(*axis.end), axis.period, build) : bounds.values[1];
  const Stored periods = every_period(bounds.cte, first, last, axis.period, "periods", context);

  std::vector<Relation> parts;
  parts.push_back(found.read());
  parts.push_back(every_series_in(periods, found, axis, names.groups, build));
  return merge(std::move(parts), names, build);
}

}  // namespace steelyard
