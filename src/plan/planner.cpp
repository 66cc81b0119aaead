// Takes metrics apart into measures, and gives each measure to the scan of its home.
#include <fmt/format.h>

#include "base/text.h"
#include "plan/counting.h"
#include "plan/plan.h"
#include "plan/scan_planner.h"
#include "plan/time.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

class Planner {
 public:
  Planner(const BoundQuery& query, const Context& context)
      : query_(query), context_(context), model_(context.model), build_(context.build) {}

  Plan plan() {
    for (const BoundQuery::Group& group : query_.groups) plan_.group_names.push_back(group.name);
    if (query_.metrics.empty()) scan_for(listed_dataset(), std::nullopt, false, {});
    for (const MetricId metric : query_.metrics) metric_column(metric);
    plan_.shown_metrics = plan_.metrics.size();
    for (const Expr* filter : query_.result_filters) {
      plan_.result_filters.push_back(build_.rewrite(filter, [&](const Expr& part) {
        return part.refers_to(To::Metric) ? metric_column(MetricId{part.reference.index}) : nullptr;
      }));
    }
    for (std::size_t scan = 0; scan < plan_.scans.size(); ++scan) plan_counting(plan_, scan, query_, context_);
    note_time(plan_, query_, context_);
    order_rows();
    return std::move(plan_);
  }

 private:
  const Expr* metric_column(MetricId id) {
    const auto index = static_cast<std::uint32_t>(std::ranges::find(planned_, id) - planned_.begin());
    if (index == planned_.size()) {
      planned_.push_back(id);
      plan_.metrics.push_back({value_of(id, id, std::nullopt), model_[id].name});
    }
    return build_.reference({To::Metric, index}, plan_.metrics[index].value->type, plan_.metrics[index].value);
  }

  /// `asked` is the metric that the query names. The outermost time field that is declared on the way to `id` holds.
  const Expr* value_of(MetricId id, MetricId asked, std::optional<FieldId> time_field) {
    if (!time_field) time_field = model_[id].time_field;
    return build_.rewrite(model_[id].expr, [&](const Expr& part) -> const Expr* {
      if (part.refers_to(To::Metric)) return value_of(MetricId{part.reference.index}, asked, time_field);
      if (part.refers_to(To::Measure)) return measure(model_[MeasureId{part.reference.index}], asked, time_field);
      return part.refers_to(To::Field) ? grouped_field(part, asked) : nullptr;
    });
  }

  const Expr* measure(const Measure& measure, MetricId asked, std::optional<FieldId> time_field) {
    const std::size_t scan = scan_for(measure.home, time_field, brings_inner_join(measure), model_[asked].name);
    const Expr* call = plan_.scans[scan].joins.expand(0, measure.call);
    const auto known = std::ranges::find_if(plan_.measures, [&](const PlannedMeasure& other) {
      return other.scan == scan && sql::same(*other.call, *call);
    });
    const auto index = static_cast<std::uint32_t>(known - plan_.measures.begin());
    if (known == plan_.measures.end()) plan_.measures.push_back({scan, call, asked});
    return build_.reference({To::Measure, index}, call->type);
  }

  bool brings_inner_join(const Measure& measure) const {
    const bool joins = sql::any_of(*measure.call, [&](const Expr& part) {
      if (!part.refers_to(To::Field)) return false;
      const auto [field, role] = FieldUse::of(part.reference);
      return role || model_[field].dataset != measure.home || !model_[field].is_local;
    });
    if (!joins) return false;
    JoinTree alone(context_, measure.home);
    alone.expand(0, measure.call);
    for (JoinTree::NodeId node = 1; node < alone.nodes().size(); ++node) {
      if (alone.is_inner(node)) return true;
    }
    return false;
  }

  std::size_t scan_for(DatasetId home, std::optional<FieldId> declared_time, bool is_exclusive,
                       std::string_view metric) {
    const std::optional<FieldId> time_field =
        uses_metric_time_ ? std::optional(time_field_of(home, declared_time, context_)) : std::nullopt;
    const auto shared = std::ranges::find_if(plan_.scans, [&](const Scan& scan) {
      return scan.home() == home && scan.time_field == time_field && !scan.is_exclusive && !is_exclusive;
    });
    if (shared != plan_.scans.end()) return shared - plan_.scans.begin();
    if (plan_.scans.size() == max_query_items) {
      throw Error("invalid_query", fmt::format("The query needs more than {} separate scans.", max_query_items));
    }
    Scan scan{JoinTree(context_, home), time_field, is_exclusive};
    plan_scan(scan, plan_, query_, context_, metric);
    plan_.scans.push_back(std::move(scan));
    return plan_.scans.size() - 1;
  }

  /// A window function over result rows can name only what those rows hold.
  const Expr* grouped_field(const Expr& field, MetricId asked) const {
    const FieldUse use = FieldUse::of(field.reference);
    const auto is_metric_time = [&] {
      return !use.role && std::ranges::all_of(model_[asked].homes, [&](DatasetId home) {
        return (model_[asked].time_field ? model_[asked].time_field : model_[home].time_field) == use.field;
      });
    };
    std::optional<std::uint32_t> finest;
    for (std::uint32_t i = 0; i < query_.groups.size(); ++i) {
      const BoundQuery::Group& group = query_.groups[i];
      const bool matches =
          group.source->refers_to(To::MetricTime) ? is_metric_time() : group.source->reference == field.reference;
      if (matches && (!finest || group.grain < query_.groups[*finest].grain)) finest = i;
    }
    if (finest) return build_.reference({To::Group, *finest}, field.type);
    throw Error(
        model_[use.field].is_time ? "time_axis_not_grouped" : "window_field_not_grouped",
        fmt::format("The window of '{}' needs '{}' among the grouped fields.", model_[asked].name, model_.name_of(use)),
        "Add it to `group_by`.")
        .with_candidates({model_.name_of(use)});
  }

  /// With no metric, rows come from the one grouped dataset that reaches the others by up steps.
  DatasetId listed_dataset() const {
    std::vector<FieldUse> uses;
    std::vector<DatasetId> datasets;
    for (const BoundQuery::Group& group : query_.groups) {
      if (!group.source->refers_to(To::Field)) continue;
      const FieldUse use = uses.emplace_back(FieldUse::of(group.source->reference));
      add_once(datasets, use.role ? model_[*use.role].from : model_[use.field].dataset);
    }
    if (datasets.empty()) {
      throw Error("no_primary_time_dimension", "metric_time means nothing without a metric.",
                  "Add one, or name a time field.");
    }
    std::vector<DatasetId> roots = datasets;
    std::erase_if(roots, [&](DatasetId root) {
      return std::ranges::any_of(uses, [&](const FieldUse& use) {
        return best_paths(model_, {.from = root, .to = model_[use.field].dataset, .role = use.role, .up_only = true})
            .empty();
      });
    });
    if (roots.size() == 1) return roots.front();
    Texts names;
    for (const DatasetId dataset : datasets) names.push_back(model_[dataset].name);
    throw Error(
        roots.empty() ? "no_join_path" : "ambiguous_join_path",
        fmt::format("With no metric, exactly one of {} must reach the others by many-to-one steps.", join(names, ", ")),
        "Add a metric, whose rows then connect them.");
  }

  void order_rows() {
    plan_.order = query_.order;
    for (std::size_t column = 0; column < query_.groups.size(); ++column) {
      if (!std::ranges::contains(plan_.order, column, &BoundQuery::Order::column))
        plan_.order.push_back({column, false});
    }
    plan_.limit = query_.limit;
  }

  const BoundQuery& query_;
  const Context& context_;
  const Model& model_;
  sql::Builder& build_;
  bool uses_metric_time_ = uses_metric_time(query_);
  Plan plan_;
  /// In the order of the plan's metrics.
  std::vector<MetricId> planned_;
};

}  // namespace

Texts Plan::columns() const {
  Texts names = group_names;
  for (std::size_t i = 0; i < shown_metrics; ++i) names.push_back(metrics[i].name);
  return names;
}

Plan make_plan(const BoundQuery& query, const Context& context) {
  return Planner(query, context).plan();
}

}  // namespace steelyard
