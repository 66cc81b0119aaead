#include "plan/lowering.h"

#include <fmt/format.h>

#include "base/text.h"
#include "plan/scan_lowering.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

class Lowering {
 public:
  Lowering(Plan& plan, const Context& context)
      : plan_(plan), context_(context), build_(context.build), tables_(context) {}

  sql::Statement lower() {
    Relation relation = plan_.scans.size() == 1 ? lower_scan(plan_, 0, tables_, context_) : merged_scans();
    const bool has_window = std::ranges::any_of(plan_.metrics, &Expr::has_window, &sql::Output::value);
    const bool filters_by_group = std::ranges::any_of(plan_.result_filters, [](const Expr* filter) {
      return sql::any_of(*filter, [](const Expr& part) { return part.refers_to(To::Group); });
    });
    // Not every warehouse matches an expression in OVER or HAVING with the same one in GROUP BY.
    if (relation.aggregates && (has_window || filters_by_group))
      relation = stored(std::move(relation), "grouped", measure_names());

    sql::ExprList metrics;
    for (const sql::Output& metric : plan_.metrics) metrics.push_back(resolved(metric.value, relation, {}));
    // WHERE comes before window functions, and result filters must come after them.
    if (has_window && !plan_.result_filters.empty()) {
      Texts names;
      for (const sql::Output& metric : plan_.metrics) names.push_back(metric.name);
      relation.measures = std::move(metrics);
      relation = stored(std::move(relation), "windowed", unique(names));
      metrics = relation.measures;
    }
    sql::Select select = final_select(std::move(relation), metrics);
    note_restrictions();
    return tables_.finish(std::move(select));
  }

 private:
  /// Each home is aggregated alone, and their rows are then brought together by group.
  Relation merged_scans() {
    std::vector<Relation> totals;
    for (std::size_t scan = 0; scan < plan_.scans.size(); ++scan) {
      const std::string name = fmt::format("{}_totals", context_.model[plan_.scans[scan].home()].name);
      totals.push_back(stored(lower_scan(plan_, scan, tables_, context_), build_.keep(name), measure_names()));
    }
    return plan_.group_names.empty() ? side_by_side(std::move(totals)) : stacked(std::move(totals));
  }

  /// With no groups, each has exactly one row.
  static Relation side_by_side(std::vector<Relation> totals) {
    Relation all = std::move(totals.front());
    for (Relation& next : std::span(totals).subspan(1)) {
      all.select.joins.push_back({sql::Join::Kind::Cross, std::move(next.select.from)});
      for (std::size_t i = 0; i < all.measures.size(); ++i) {
        if (next.measures[i]) all.measures[i] = next.measures[i];
      }
    }
    return all;
  }

  /// UNION ALL and GROUP BY match NULL with NULL on every warehouse, which no join does.
  Relation stacked(std::vector<Relation> totals) {
    constexpr std::string_view alias = "totals";
    sql::Select all;
    for (Relation& next : totals) {
      std::ranges::replace(next.measures, nullptr, build_.null());
      const bool is_first = &next == totals.data();
      sql::Select select = with_columns(std::move(next), measure_names());
      if (is_first) {
        all = std::move(select);
      } else {
        all.union_all.push_back(std::move(select));
      }
    }
    Relation merged{select_from({subquery(std::move(all), alias)})};
    for (const std::string_view name : plan_.group_names) merged.groups.push_back(build_.column(alias, {name}));
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      const Expr& call = *plan_.measures[i].call;
      const Expr* value = build_.call("MAX", {build_.column(alias, {measure_names()[i]}, call.type)});
      const bool is_count = call.is("COUNT") || call.is("APPROX_COUNT_DISTINCT");
      merged.measures.push_back(is_count ? build_.call("COALESCE", {value, build_.number("0")}) : value);
    }
    return merged;
  }

  /// Makes a CTE of `relation`, and returns the relation that reads it.
  Relation stored(Relation relation, std::string_view name, const Texts& value_names) {
    Relation reader{.groups = relation.groups, .measures = relation.measures, .aggregates = false};
    const std::string_view cte = tables_.define(name, with_columns(std::move(relation), value_names));
    reader.select.from.alias = cte;
    const auto read = [&](sql::ExprList& values, const Texts& names) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i]) values[i] = build_.column(cte, {names[i]}, values[i]->type);
      }
    };
    read(reader.groups, plan_.group_names);
    read(reader.measures, value_names);
    return reader;
  }

  sql::Select with_columns(Relation relation, const Texts& value_names) const {
    sql::Select& select = relation.select;
    select.columns.reserve(relation.groups.size() + relation.measures.size());
    for (std::size_t i = 0; i < relation.groups.size(); ++i)
      select.columns.push_back({relation.groups[i], plan_.group_names[i]});
    for (std::size_t i = 0; i < relation.measures.size(); ++i) {
      if (relation.measures[i]) select.columns.push_back({relation.measures[i], value_names[i]});
    }
    if (relation.aggregates) select.grouped_columns = relation.groups.size();
    return std::move(select);
  }

  sql::Select final_select(Relation relation, const sql::ExprList& metrics) {
    sql::ExprList& conditions = relation.aggregates ? relation.select.having : relation.select.where;
    for (const Expr* filter : plan_.result_filters) conditions.push_back(resolved(filter, relation, metrics));

    const Texts columns = plan_.columns();
    relation.measures.assign_range(std::span(metrics).first(plan_.shown_metrics));
    const Texts metric_names(columns.begin() + std::ssize(plan_.group_names), columns.end());
    sql::Select select = with_columns(std::move(relation), metric_names);
    for (const auto& [column, descending] : plan_.order) {
      select.order_by.push_back(
          build_.call(descending ? sql::Op("DESC") : sql::Op("ASC"), {build_.column({}, {columns[column]})}));
    }
    select.limit = plan_.limit;
    return select;
  }

  const Expr* resolved(const Expr* expr, const Relation& relation, sql::Exprs metrics) {
    return build_.rewrite(expr, [&](const Expr& part) -> const Expr* {
      if (part.refers_to(To::Group)) return relation.groups[part.reference.index];
      if (part.refers_to(To::Measure)) return relation.measures[part.reference.index];
      return part.refers_to(To::Metric) ? metrics[part.reference.index] : nullptr;
    });
  }

  /// A measure is named for the metric that is just that measure, else for what it computes: sum_amount.
  const Texts& measure_names() {
    if (!measure_names_.empty()) return measure_names_;
    Texts wanted;
    for (const PlannedMeasure& measure : plan_.measures) {
      const Expr& input = (*measure.call)[0];
      const std::string_view subject = input.kind == Expr::Kind::Column ? input.text : "value";
      wanted.push_back(build_.keep(to_lower(measure.call->op->name).append("_").append(subject)));
    }
    for (const sql::Output& metric : plan_.metrics) {
      if (metric.value->refers_to(To::Measure)) wanted[metric.value->reference.index] = metric.name;
    }
    return measure_names_ = unique(std::move(wanted));
  }

  /// Names that can stand beside the groups.
  Texts unique(Texts wanted) {
    UniqueNames names;
    for (const std::string_view group : plan_.group_names) names.claim(group, build_);
    for (std::string_view& name : wanted) name = names.claim(name, build_);
    return wanted;
  }

  void note_restrictions() {
    if (tables_.restricted().empty()) return;
    Texts names;
    for (const DatasetId dataset : tables_.restricted()) names.push_back(context_.model[dataset].name);
    plan_.warnings.push_back({"rows_restricted", fmt::format("A policy limits this caller to some rows of {}, so these "
                                                             "are not everyone's figures.",
                                                             join(names, ", "))});
  }

  Plan& plan_;
  const Context& context_;
  sql::Builder& build_;
  Tables tables_;
  Texts measure_names_;
};

}  // namespace

sql::Statement lower(Plan& plan, const Context& context) {
  return Lowering(plan, context).lower();
}

sql::Statement duplicate_finder(const KeyClaim& claim, const Context& context) {
  sql::Builder& build = context.build;
  JoinTree own(context, claim.dataset);
  Tables tables(context);
  sql::Select select = select_from(tables.rows_of(own, 0));
  for (const FieldId field : *claim.key) {
    select.columns.push_back({own.value(0, field), build.keep(fmt::format("key_{}", select.columns.size() + 1))});
    select.where.push_back(build.call("IS NOT NULL", {select.columns.back().value}));
  }
  select.grouped_columns = select.columns.size();
  const Expr* count = build.call("COUNT", {build.keyword("*")});
  select.columns.push_back({count, "row_count"});
  select.having = {build.call(">", {count, build.number("1")})};
  select.limit = 1;
  return tables.finish(std::move(select));
}

sql::Statement type_probe(FieldId field, const Context& context) {
  Plan plan;
  Scan& scan = plan.scans.emplace_back(JoinTree(context, context.model[field].dataset));
  scan.groups = {scan.joins.value(0, field)};
  scan.filters = {context.build.call("=", {context.build.number("1"), context.build.number("0")})};
  plan.group_names = {"probe"};
  return lower(plan, context);
}

}  // namespace steelyard
