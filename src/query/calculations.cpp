#include "query/calculations.h"

#include <fmt/format.h>

#include "base/suggestions.h"
#include "base/text.h"
#include "model/inspection.h"
#include "query/lookup.h"
#include "query/ranges.h"

namespace steelyard {
namespace {

bool adds_up(const Model& model, const sql::Expr& value, bool may_be_distinct) {
  const sql::Expr& core = definition_of(model, value);
  if (core.refers_to(sql::Reference::To::Measure)) {
    return (core[0].is("SUM") || core[0].is("COUNT")) && (may_be_distinct || !core[0].distinct);
  }
  if (core.is("COALESCE") && core.arguments.size() == 2 && core[1].text == "0") {
    return adds_up(model, core[0], may_be_distinct);
  }
  const auto part_adds_up = [&](const sql::Expr* part) { return adds_up(model, *part, may_be_distinct); };
  return (core.is("+") || core.is("-")) && std::ranges::all_of(core.arguments, part_adds_up);
}

/// Of each period's total where something else is grouped too, and else of the whole.
const sql::Expr* share_of(const sql::Expr* base, const Model& model, sql::Builder& build, BoundQuery& bound) {
  sql::ExprList arguments = {base};
  for (const BoundQuery::Group& group : bound.groups) {
    if (group.period) arguments.push_back(group.source);
  }
  if (arguments.size() > bound.groups.size()) arguments.resize(1);
  return build.divide(base,
                      build.rebuild(*derive({Coarser{Coarser::Level::Within}}, base, model, build, bound), arguments));
}

}  // namespace

NamedCalculation read_calculation(std::string_view text, const Access& access) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || find_metric(access, text) || !find_metric(access, text.substr(0, colon))) {
    return {text};
  }
  const std::string_view name = text.substr(colon + 1);
  const Texts names = {"share", "running_total"};
  if (std::ranges::contains(names, name)) return {text.substr(0, colon), name};
  throw Suggestions(name, names).attach_to({"invalid_query", fmt::format("A metric has no '{}'.", excerpt(name))});
}

void apply_calculation(std::string_view name, std::size_t position, const Model& model, sql::Builder& build,
                       BoundQuery& bound) {
  if (name.empty()) return;
  BoundQuery::Output& metric = bound.metrics[position];
  if (!adds_up(model, *metric.value, name == "share")) {
    throw Error("invalid_query", fmt::format("'{}' does not add up, so it has no {}.", metric.name, name),
                "Define one in the model, with `share`, `trailing` or `to_date`.");
  }
  const Derivation running{Window{.function = "SUM"}, build.number("0")};
  metric.value = name == "share" ? share_of(metric.value, model, build, bound)
                                 : derive(running, metric.value, model, build, bound);
  metric.name = build.keep(fmt::format("{}__{}", metric.name, name));
}

}  // namespace steelyard
