#include "plan/reach.h"

#include "model/paths.h"
#include "plan/counting.h"

namespace steelyard {
namespace {

using To = sql::Reference::To;

/// Finds the homes that have a measure which overlapping groups would misstate.
void find_unsafe_homes(const Model& model, const Metric& metric, std::vector<DatasetId>& homes) {
  sql::for_each(*metric.expr, [&](const sql::Expr& part) {
    if (part.refers_to(To::Metric)) find_unsafe_homes(model, model[MetricId{part.reference.index}], homes);
    if (!part.refers_to(To::Measure)) return;
    const Measure& measure = model[MeasureId{part.reference.index}];
    if (!is_safe_under_overlap(*measure.call)) add_once(homes, measure.home);
  });
}

struct Reached {
  DatasetId dataset;
  std::optional<RelationshipId> role;
  std::size_t steps;
};

class Reach {
 public:
  Reach(const Model& model, const Metric& metric) : model_(model), metric_(metric) {
    find_unsafe_homes(model, metric, unsafe_homes_);
  }

  std::vector<Reached> all() {
    for (const DatasetId dataset : ids<DatasetId>(model_.datasets.size())) {
      if (model_[dataset].fault || !try_to_reach(dataset, std::nullopt)) continue;
      for (const RelationshipId role : model_[dataset].down) try_to_reach(dataset, role);
    }
    for (const RelationshipId id : ids<RelationshipId>(model_.relationships.size())) {
      if (!model_[id].fault && model_[id].from == model_[id].to) try_to_reach(model_[id].to, id);
    }
    std::ranges::stable_sort(reached_, {}, &Reached::steps);
    return std::move(reached_);
  }

 private:
  /// Returns whether the dataset has other roles to offer.
  bool try_to_reach(DatasetId dataset, std::optional<RelationshipId> role) {
    std::size_t steps = 0;
    bool has_roles = false;
    for (const DatasetId home : metric_.homes) {
      const std::vector<Path> paths = best_paths(model_, {home, dataset, role});
      if (paths.size() != 1) return paths.size() > 1;
      const bool is_unsafe = std::ranges::contains(unsafe_homes_, home);
      for (const Step step : paths.front()) {
        if (model_[step.relationship].fault || (is_unsafe && step.fans_out(model_))) return false;
      }
      has_roles |= !paths.front().empty() && model_[paths.front().back().relationship].is_default;
      steps += paths.front().size();
    }
    reached_.push_back({dataset, role, steps});
    return has_roles;
  }

  const Model& model_;
  const Metric& metric_;
  std::vector<DatasetId> unsafe_homes_;
  std::vector<Reached> reached_;
};

}  // namespace

std::vector<FieldUse> groupable_fields(const Access& access, MetricId metric) {
  const Model& model = access.model;
  std::vector<FieldUse> uses;
  for (const Reached& reached : Reach(model, model[metric]).all()) {
    for (const FieldId field : model[reached.dataset].fields) {
      if (access.sees(field) && !model[field].fault) uses.push_back({field, reached.role});
    }
  }
  return uses;
}

}  // namespace steelyard
