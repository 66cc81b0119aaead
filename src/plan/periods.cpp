#include "plan/periods.h"

#include "plan/relations.h"
#include "plan/tables.h"

namespace steelyard {

using sql::Expr;

const Expr* truncate(const Expr* time, Period period, sql::Builder& build) {
  const Expr* start = build.truncate(name_of(period.grain), shift(time, -period.delay, period.unit_of_delay(), build));
  return shift(start, period.delay, period.unit_of_delay(), build);
}

const Expr* shift(const Expr* time, std::int64_t count, Grain unit, sql::Builder& build) {
  return count == 0 ? time : build.shift(name_of(unit), build.integer(count), time);
}

const Expr* start_literal(Moment start, Period period, sql::Builder& build) {
  return period.grain == Grain::Hour ? build.literal(Type::DateTime, build.keep(start.timestamp(' ')))
                                     : build.moment(start);
}

const Expr* stepped(const Expr* time, Grain unit, sql::Builder& build) {
  return build.shift(name_of(unit), build.call("-", {build.call("STEP", {}), build.number("1")}), time);
}

sql::Table series(const Expr* count, sql::Builder& build) {
  return {.series = build.call("SERIES", {count})};
}

Stored every_period(std::string_view bounds, const Expr* first, const Expr* last, Period period, std::string_view name,
                    const Context& context) {
  sql::Builder& build = context.build;
  const Expr* count =
      build.call("+", {build.call("DATEDIFF", {build.keyword(name_of(period.grain)), first, last}), build.number("1")});
  Relation periods{.groups = {stepped(first, period.grain, build)}};
  if (bounds.empty()) {
    periods.select.from = series(count, build);
  } else {
    periods.select.from.alias = bounds;
    cross_join(periods.select, series(count, build));
  }
  return store(std::move(periods), name, {{"period_start"}}, context);
}

Relation every_series_in(const Stored& periods, const Stored& rows, const Axis& axis, const Texts& group_names,
                         sql::Builder& build) {
  constexpr std::string_view alias = "every_series";
  Relation grid = periods.read();
  grid.groups.assign(rows.groups.size(), periods.groups.front());
  sql::Select others = rows.read().select;
  others.distinct = true;
  for (std::size_t i = 0; i < rows.groups.size(); ++i) {
    if (i == axis.column) continue;
    others.columns.push_back({rows.groups[i], group_names[i]});
    grid.groups[i] = build.column(alias, {group_names[i]}, rows.groups[i]->type);
  }
  if (!others.columns.empty()) cross_join(grid.select, subquery(std::move(others), alias));
  return grid;
}

sql::ExprList is_shown(const Expr* period, const Axis& axis, sql::Builder& build) {
  sql::ExprList conditions;
  if (axis.start) conditions.push_back(build.call(">=", {period, start_literal(*axis.start, axis.period, build)}));
  if (axis.end) {
    conditions.push_back(
        build.call("<=", {period, start_literal(axis.period.last_before(*axis.end), axis.period, build)}));
  }
  return conditions;
}

}  // namespace steelyard
