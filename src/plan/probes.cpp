#include "plan/probes.h"

#include <fmt/format.h>

#include "plan/lowering.h"
#include "plan/relations.h"
#include "plan/tables.h"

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

sql::Statement type_probe(FieldId field, const Context& context) {
  Aside aside(context);
  Plan plan{.group_names = {"probe"}, .lists_records = true};
  Scan& scan = plan.scans.emplace_back(JoinTree(aside.context, context.model[field].dataset));
  scan.groups = {scan.joins.value(0, field)};
  scan.filters = {context.build.call("=", {context.build.number("1"), context.build.number("0")})};
  return aside.tables.finish(to_select(lower(plan, aside.context), {plan.group_names}));
}

}  // namespace steelyard
