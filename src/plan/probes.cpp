#include "plan/probes.h"

#include <fmt/format.h>

#include "model/inspection.h"
#include "plan/lowering/lowering.h"
#include "plan/lowering/relations.h"
#include "plan/lowering/tables.h"
#include "plan/planner.h"

namespace steelyard {
namespace {

using sql::Expr;

/// A statement of its own, for the same caller and question.
struct Aside {
  explicit Aside(const Context& main)
      : context{main.model, main.access, main.facts, main.question, main.build, notes, tables} {}

  Notes notes;
  Context context;
  Tables tables{context};
};

/// Keeps the rows whose interval reaches into the next one of the same key.
void keep_overlapping(Relation& rows, const Validity& validity, JoinTree& own, const Texts& key_names,
                      const Context& context) {
  sql::Builder& build = context.build;
  const Expr* start = own.value(0, validity.start);
  const Expr* end = own.value(0, validity.end);
  // An empty interval matches nothing.
  const Expr* is_empty = build.call(validity.includes_end ? sql::Op("<") : sql::Op("<="), {end, start});
  rows.select.where.push_back(
      build.call("=", {build.when(is_empty, build.number("0"), build.number("1")), build.number("1")}));
  const Expr* over = build.call("CLAUSES", {build.call("PARTITION BY", rows.groups),
                                            build.call("ORDER BY", {build.call("ASC NULLS FIRST", {start})})});
  rows.values = {end, build.call("OVER", {build.call("LEAD", {start}), over}),
                 build.call("OVER", {build.call("LEAD", {rows.groups[0]}), over})};
  const Stored intervals =
      store(std::move(rows), "intervals", {key_names, {"own_end", "next_start", "next_key"}}, context);
  const sql::ExprList& values = intervals.values;
  rows = intervals.read();
  rows.select.where = {
      build.call("IS NOT NULL", {values[2]}),
      build.call("OR", {build.call("IS NULL", {values[0]}), build.call("IS NULL", {values[1]}),
                        build.call(validity.includes_end ? sql::Op(">=") : sql::Op(">"), {values[0], values[1]})})};
}

/// Floating-point sums differ in their last digits from one run to the next.
const Expr* differ(const Expr* a, const Expr* b, const Expr& call, sql::Builder& build) {
  const Expr* at_all = build.call("IS DISTINCT FROM", {a, b});
  if (!call.is("SUM") || call.type == Type::Integer || call.type == Type::Decimal) return at_all;
  const Expr* gap = build.call("ABS", {build.call("-", {a, b})});
  const Expr* noise = build.call("*", {build.call("ABS", {a}), build.number("1e-12")});
  return build.call("AND", {at_all, build.call("OR", {build.call("IS NULL", {gap}), build.call(">", {gap, noise})})});
}

}  // namespace

sql::Statement duplicate_finder(const KeyClaim& claim, const Context& context) {
  Aside aside(context);
  sql::Builder& build = context.build;
  JoinTree own(aside.context, claim.dataset);
  Relation rows{select_from(aside.tables.rows_of(own, 0))};
  Texts names;
  for (const FieldId field : *claim.key) {
    rows.groups.push_back(own.value(0, field));
    names.push_back(build.keep(fmt::format("key_{}", rows.groups.size())));
    rows.select.where.push_back(build.call("IS NOT NULL", {rows.groups.back()}));
  }
  const Expr* count = build.call("COUNT", {build.keyword("*")});
  if (claim.validity) {
    keep_overlapping(rows, *claim.validity, own, names, aside.context);
  } else {
    rows.select.having = {build.call(">", {count, build.number("1")})};
  }
  rows.values = {count};
  rows.aggregates = true;
  rows.select.limit = 1;
  return aside.tables.finish(to_select(std::move(rows), {names, {"row_count"}}));
}

sql::Statement match_counter(RelationshipId relationship, const Context& context) {
  Aside aside(context);
  const Expr* count = context.build.call("COUNT", {context.build.keyword("*")});
  Plan plan;
  for (const std::string_view name : {"all_rows", "matched_rows"}) {
    const auto index = static_cast<std::uint32_t>(plan.scans.size());
    plan.scans.emplace_back(JoinTree(aside.context, context.model[relationship].from));
    plan.slots.push_back({index, count, name});
    plan.metrics.push_back({context.build.reference({sql::Reference::To::Measure, index}, Type::Integer), name});
  }
  JoinTree& joins = plan.scans.back().joins;
  joins[joins.follow(0, {{relationship, true}})].is_made_inner = true;
  plan.shown_metrics = plan.metrics.size();
  return aside.tables.finish(to_select(lower(plan, aside.context), {{}, plan.columns()}));
}

sql::Statement period_lister(Period period, const Context& context) {
  Aside aside(context);
  sql::Builder& build = context.build;
  const Calendar& calendar = context.model.calendar;
  JoinTree table(aside.context, calendar.table.to);
  const Expr* start = build.cast(table.value(0, calendar.start_in_table(period).value_or(FieldId())), Type::Date);
  const Expr* day = build.cast(table.value(0, calendar.table.to_columns.front()), Type::Date);
  Relation rows{select_from(aside.tables.rows_of(table, 0)),
                {start},
                {build.call("MIN", {day}), build.call("MAX", {day}), build.call("COUNT", sql::Exprs(&day, 1), true)},
                true};
  rows.select.where.push_back(build.call("IS NOT NULL", {start}));
  rows.select.order_by = {build.call("ASC", {build.column({}, {"period_start"})})};
  return aside.tables.finish(to_select(std::move(rows), {{"period_start"}, {"first_day", "last_day", "day_count"}}));
}

BoundQuery question_of(const Rollup& rollup, const Model& model, sql::Builder& build) {
  static const Json no_parameters;
  BoundQuery question{.params = &no_parameters, .zone = model.calendar.zone};
  for (const auto& [source, period, column] : rollup.dimensions) question.groups.push_back({source, period, column});
  for (const auto& [call, column] : rollup.partials) {
    question.metrics.push_back({column, measure(rollup.home, call, build)});
  }
  question.skipped_rewrites.add(Rewrite::ReadRollups);
  return question;
}

sql::Statement difference_finder(const Rollup& rollup, Rollup::Check check, const Context& context) {
  sql::Builder& build = context.build;
  BoundQuery from_rows = question_of(rollup, context.model, build);
  if (check == Rollup::Check::RowCount) {
    from_rows.groups.clear();
    from_rows.metrics.resize(1);
  }
  BoundQuery from_rollup = from_rows;
  from_rollup.skipped_rewrites = {};
  Facts facts{.types = context.facts.types};
  for (const Rollup& other : context.model.rollups) facts.rollup_faults[other.name] = &other == &rollup ? "" : "-";

  Aside aside(context);
  std::vector<Relation> sides;
  ColumnNames names{from_rows.group_names()};
  for (const BoundQuery* question : {&from_rows, &from_rollup}) {
    const Context own{context.model, context.access, facts, *question, build, aside.notes, aside.tables};
    Relation& side = sides.emplace_back(answer(*question, question == &from_rows ? "fresh" : "stored", own).read());
    side.values.insert(side.values.begin(), names.values.size(), nullptr);
    while (names.values.size() < side.values.size()) {
      names.values.push_back(build.keep(fmt::format("value_{}", names.values.size() + 1)));
    }
  }
  Relation both = store(merge(std::move(sides), names, build), "side_by_side", names, aside.context).read();
  sql::ExprList differences;
  const std::size_t count = from_rows.metrics.size();
  for (std::size_t i = 0; i < count; ++i) {
    differences.push_back(differ(both.values[i], both.values[count + i], *rollup.partials[i].call, build));
  }
  both.select.where = {count == 1 ? differences.front() : build.call("OR", differences)};
  both.select.limit = 1;
  return aside.tables.finish(to_select(std::move(both), names));
}

sql::Statement type_probe(FieldId field, const Context& context) {
  Aside aside(context);
  Plan plan{.group_names = {"probe"}, .lists_records = true};
  Scan& scan = plan.scans.emplace_back(JoinTree(aside.context, context.model[field].dataset));
  scan.groups = {scan.joins.value(0, field)};
  scan.filters = {context.build.call("=", {context.build.number("1"), context.build.number("0")})};
  return aside.tables.finish(to_select(lower(plan, aside.context), {plan.group_names}));
}

}  // namespace steelyard
