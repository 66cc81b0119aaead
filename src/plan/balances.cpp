// Semi-additive metrics: a balance adds up across accounts, but over time only its last or first value counts.
#include <fmt/format.h>

#include "plan/derivations.h"
#include "plan/scan_planner.h"

namespace steelyard {

using sql::Expr;
using To = sql::Reference::To;

const Expr* plan_derivation(Planner& planner, const Balance& balance, const Expr& reference, const Origin& origin) {
  if (origin.span)
    throw Error("unsupported_metric",
                fmt::format("'{}' takes a balance over a span, which has no meaning here.", origin.metric));
  planner.context.notes.assume(fmt::format("'{}' counts only the {} rows {}in each period and range.", origin.metric,
                                           balance.is_closing ? "last" : "first",
                                           reference.arguments.size() > 1 ? "of each account " : ""));
  Origin inner = origin;
  inner.balance = &reference;
  return planner.value_of(&reference[0], inner);
}

// The rows are chosen before any filter but the range. An account that was closed in the period is then not counted
// with the last balance that it had while it was open.
const Expr* is_balance_row(Planner& planner, Scan& scan, const Origin& origin) {
  const Context& context = planner.context;
  sql::Builder& build = planner.build;
  const BoundQuery& query = planner.query;
  const Expr& own_time = *build.reference({To::MetricTime}, Type::DateTime);
  const PlacedField time = place_field(own_time, scan, query, context, origin.metric);
  const MeasureTime times{scan.home(), time.field};

  sql::ExprList partition;
  for (const Expr* field : origin.balance->arguments.subspan(1)) partition.push_back(scan.joins.expand(0, field));
  for (std::size_t i = 0; i < query.groups.size(); ++i) {
    if (is_same_time(*query.groups[i].source, own_time, {&times, 1})) partition.push_back(scan.groups[i]);
  }
  const Expr* candidate = time.value();
  if (query.range && is_same_time(*query.range->source, own_time, {&times, 1})) {
    candidate = build.when(build.all(bounds(time, query.range->start, query.range->end, context)), candidate);
  }
  const bool is_closing = std::get<Balance>(context.derivation(*origin.balance).kind).is_closing;
  const Expr* over =
      partition.empty() ? build.call("CLAUSES", {}) : build.call("CLAUSES", {build.call("PARTITION BY", partition)});
  const Expr* edge = build.call("OVER", {build.call(is_closing ? sql::Op("MAX") : sql::Op("MIN"), {candidate}), over});

  if (sql::any_of(*edge,
                  [&](const Expr& part) { return part.kind == Expr::Kind::Column && scan.joins.node_of(part) != 0; })) {
    throw Error("unsupported_metric",
                fmt::format("The time and the accounts of '{}' must be fields of its own dataset, '{}'.", origin.metric,
                            planner.model[scan.home()].name));
  }
  // Dates of another dataset, such as a table of days, would split the periods in a way that is not known here.
  const auto is_other_time = [&](const Expr& source) {
    return source.refers_to(To::Field) && planner.model[FieldId{source.reference.index}].is_time &&
           !is_same_time(source, own_time, {&times, 1});
  };
  if (std::ranges::any_of(query.groups, [&](const auto& group) { return is_other_time(*group.source); }) ||
      (query.range && is_other_time(*query.range->source))) {
    context.notes.warn("balance_by_other_time",
                       fmt::format("'{}' picks its rows by {}, not by the other time field in the query.",
                                   origin.metric, planner.model[time.field].full_name));
  }
  return build.call("=", {time.value(), scan.joins.compute(0, edge, is_closing ? "closing" : "opening")});
}

}  // namespace steelyard
