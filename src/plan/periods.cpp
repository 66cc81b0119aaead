#include "plan/periods.h"

#include "plan/lowering/relations.h"
#include "plan/lowering/tables.h"

namespace steelyard {

using sql::Expr;

namespace {

/// What `value_in` gives for the table's period that holds `time`, by its place; NULL outside the table.
const Expr* piecewise(const Expr* time, Period period, auto&& value_in, Type type, sql::Builder& build) {
  const std::span<const Moment> bounds = period.bounds();
  sql::ExprList branches;
  const Expr* value = build.null();
  for (std::size_t place = 0; place < bounds.size(); ++place) {
    const Expr* next = place + 1 < bounds.size() ? value_in(place) : build.null();
    if (sql::same(*next, *value)) continue;
    branches.push_back(build.call("WHEN", {build.call("<", {time, build.moment(bounds[place])}), value}));
    value = next;
  }
  return branches.empty() ? build.cast(value, type) : build.call("CASE", branches);
}

const Expr* days_later(const Expr* time, const Expr* days, sql::Builder& build) {
  return build.shift("day", days, time);
}

/// A table's weeks are seldom other than seven days each, and are then far shorter to write.
std::optional<Period> as_plain_weeks(Period period) {
  const std::span<const Moment> bounds = period.bounds();
  if (period.most_days() != 7 || bounds.back().days_since(bounds.front()) != 7 * (std::ssize(bounds) - 1)) return {};
  return Period{.grain = Grain::Week, .delay = static_cast<int>(bounds[0].days_since(bounds[0].floor(Grain::Week)))};
}

}  // namespace

const Expr* truncate(const Expr* time, Period period, sql::Builder& build) {
  if (period.table) {
    if (const std::optional<Period> weeks = as_plain_weeks(period)) return truncate(time, *weeks, build);
    return piecewise(
        time, period, [&](std::size_t place) { return build.moment(period.bounds()[place]); }, Type::Date, build);
  }
  const Expr* start = build.truncate(name_of(period.grain), shift(time, -period.delay, period.unit_of_delay(), build));
  return shift(start, period.delay, period.unit_of_delay(), build);
}

const Expr* shift(const Expr* time, std::int64_t count, Grain unit, sql::Builder& build) {
  return count == 0 ? time : build.shift(name_of(unit), build.integer(count), time);
}

const Expr* after(const Expr* start, Period period, sql::Builder& build) {
  if (!period.table) return shift(start, 1, period.grain, build);
  const std::span<const Moment> bounds = period.bounds();
  const auto length = [&](std::size_t place) { return build.integer(bounds[place + 1].days_since(bounds[place])); };
  return days_later(start, piecewise(start, period, length, Type::Integer, build), build);
}

const Expr* move_in(Period period, const Expr* time, std::int64_t count, Grain unit, sql::Builder& build) {
  if (!period.table) return shift(time, count, unit, build);
  const auto distance = [&](std::size_t place) {
    const Moment start = period.bounds()[place];
    const std::optional<Moment> target = period.counterpart(start, count, unit);
    return target ? build.integer(target->days_since(start)) : build.null();
  };
  return days_later(time, piecewise(time, period, distance, Type::Integer, build), build);
}

const Expr* bound_after_move(Period period, const Expr* time, std::int64_t count, Grain unit, int step,
                             sql::Builder& build) {
  const auto bound = [&](std::size_t place) {
    const std::optional<Moment> target = period.counterpart(period.bounds()[place], count, unit);
    return target ? build.moment(period.step(*target, step)) : build.null();
  };
  return piecewise(time, period, bound, Type::Date, build);
}

const Expr* position_of(const Expr* start, Period period, sql::Builder& build) {
  if (period.table) {
    return piecewise(
        start, period, [&](std::size_t place) { return build.integer(static_cast<std::int64_t>(place)); },
        Type::Integer, build);
  }
  return build.call("DATEDIFF",
                    {build.keyword(name_of(period.grain)), start_literal(period.floor({}), period, build), start});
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

Stored table_periods(Period period, const Context& context) {
  const FieldId field = context.model.calendar.start_in_table(period).value_or(FieldId());
  JoinTree table(context, context.model[field].dataset);
  Relation starts{.groups = {context.build.cast(table.value(0, field), Type::Date)}};
  starts.select = select_from(context.tables.rows_of(table, 0));
  starts.select.distinct = true;
  return store(std::move(starts), context.build.keep(std::string(period.name()) + "s"), {{"period_start"}}, context);
}

Stored every_period(std::string_view bounds, const Expr* first, const Expr* last, Period period, std::string_view name,
                    const Context& context) {
  sql::Builder& build = context.build;
  if (period.table) {
    Relation starts = table_periods(period, context).read();
    if (!bounds.empty()) cross_join(starts.select, {bounds});
    starts.select.where = {build.call("BETWEEN", {starts.groups[0], first, last})};
    return store(std::move(starts), name, {{"period_start"}}, context);
  }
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
