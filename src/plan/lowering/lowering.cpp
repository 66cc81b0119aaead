#include "plan/lowering/lowering.h"

#include <fmt/format.h>

#include "base/text.h"
#include "plan/lowering/fill.h"
#include "plan/lowering/scan_lowering.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

class Lowering {
 public:
  Lowering(Plan& plan, const Context& context) : plan_(plan), context_(context), build_(context.build) {}

  Relation lower() {
    Relation relation = merged_inputs();
    if (plan_.fill) relation = filled(std::move(relation), *plan_.fill, names(), context_);
    if (plan_.fill || (plan_.scans.size() + plan_.stages.size() > 1 && !plan_.group_names.empty())) {
      count_missing_as_zero(relation);
    }

    const bool has_window = std::ranges::any_of(plan_.metrics, &Expr::has_window, &sql::Output::value);
    const bool filters_by_group = std::ranges::any_of(plan_.result_filters, [](const Expr* filter) {
      return sql::any_of(*filter, [](const Expr& part) { return part.refers_to(To::Group); });
    });
    // Not every warehouse matches an expression in OVER or HAVING with the same one in GROUP BY.
    if (relation.aggregates && (has_window || filters_by_group || !plan_.lookups.empty())) {
      relation = store(std::move(relation), "grouped", names(), context_).read();
    }
    for (const auto& [cte, on] : plan_.lookups) {
      sql::Join& join = relation.select.joins.emplace_back(on.empty() ? sql::Join::Kind::Cross : sql::Join::Kind::Left,
                                                           sql::Table{cte});
      for (const Expr* condition : on) join.on.push_back(resolved(condition, relation));
    }

    sql::ExprList metrics;
    for (const sql::Output& metric : plan_.metrics) metrics.push_back(resolved(metric.value, relation));
    relation.values = std::move(metrics);
    // WHERE comes before window functions, and result filters must come after them.
    if (has_window && !plan_.result_filters.empty()) {
      Texts wanted;
      for (const sql::Output& metric : plan_.metrics) wanted.push_back(metric.name);
      relation =
          store(std::move(relation), "windowed", distinct_names(plan_.group_names, std::move(wanted), build_), context_)
              .read();
    }
    sql::ExprList& conditions = relation.aggregates ? relation.select.having : relation.select.where;
    for (const Expr* filter : plan_.result_filters) conditions.push_back(resolved(filter, relation));
    relation.values.resize(plan_.shown_metrics);
    return relation;
  }

 private:
  /// Each input is aggregated alone, and their rows are then brought together by group.
  Relation merged_inputs() {
    if (plan_.scans.size() == 1 && plan_.stages.empty()) return lower_scan(plan_, 0, context_);
    std::vector<Relation> inputs;
    for (std::size_t scan = 0; scan < plan_.scans.size(); ++scan) {
      const std::string name = fmt::format("{}_totals", context_.model[plan_.scans[scan].home()].name);
      inputs.push_back(store(lower_scan(plan_, scan, context_), build_.keep(name), names(), context_).read());
    }
    for (Relation& stage : plan_.stages) {
      stage.values.resize(plan_.slots.size());
      inputs.push_back(std::move(stage));
    }
    if (inputs.size() == 1) return std::move(inputs.front());
    return plan_.group_names.empty() ? side_by_side(std::move(inputs)) : merge(std::move(inputs), names(), build_);
  }

  /// With no groups, each has exactly one row.
  static Relation side_by_side(std::vector<Relation> inputs) {
    Relation all = std::move(inputs.front());
    for (Relation& next : std::span(inputs).subspan(1)) {
      cross_join(all.select, std::move(next.select.from));
      for (std::size_t i = 0; i < all.values.size(); ++i) {
        if (next.values[i]) all.values[i] = next.values[i];
      }
    }
    return all;
  }

  void count_missing_as_zero(Relation& relation) {
    for (std::size_t i = 0; i < plan_.slots.size(); ++i) {
      if (plan_.slots[i].is_count) {
        relation.values[i] = build_.call("COALESCE", {relation.values[i], build_.number("0")});
      }
    }
  }

  /// The relation's values are the slots at first, and then the metrics; `expr` names only the ones that it has.
  const Expr* resolved(const Expr* expr, const Relation& relation) {
    return build_.rewrite(expr, [&](const Expr& part) -> const Expr* {
      if (part.kind != Expr::Kind::Reference) return nullptr;
      return (part.refers_to(To::Group) ? relation.groups : relation.values)[part.reference.index];
    });
  }

  /// A slot is named for the metric that is just that slot, else for what it holds: sum_amount.
  const ColumnNames& names() {
    if (names_) return *names_;
    Texts wanted;
    for (const Slot& slot : plan_.slots) {
      if (!slot.scan) {
        wanted.push_back(slot.value->text);
        continue;
      }
      const Expr& input = (*slot.value)[0];
      wanted.push_back(build_.keep(
          to_lower(slot.value->op->name).append("_").append(input.kind == Expr::Kind::Column ? input.text : "value")));
    }
    for (const sql::Output& metric : plan_.metrics) {
      if (metric.value->refers_to(To::Measure)) wanted[metric.value->reference.index] = metric.name;
    }
    return names_.emplace(distinct_names(plan_.group_names, std::move(wanted), build_));
  }

  Plan& plan_;
  const Context& context_;
  sql::Builder& build_;
  std::optional<ColumnNames> names_;
};

}  // namespace

Relation lower(Plan& plan, const Context& context) {
  return Lowering(plan, context).lower();
}

}  // namespace steelyard
