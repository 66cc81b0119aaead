#include "plan/reach.h"

#include "model/inspection.h"
#include "model/paths.h"
#include "plan/counting.h"

namespace steelyard {
namespace {

using To = sql::Reference::To;

struct Reached {
  DatasetId dataset;
  std::optional<RelationshipId> role;
  std::size_t steps;
};

class Reach {
 public:
  Reach(const Model& model, const Metric& metric) : model_(model), metric_(metric) {
    for_each_part(model, *metric.expr, [&](const sql::Expr& part) {
      if (part.refers_to(To::Measure) && !is_safe_under_overlap(part[0])) add_once(unsafe_homes_, home_of(part));
    });
  }

  std::vector<Reached> all() {
    for (const DatasetId dataset : ids<DatasetId>(model_.datasets.size())) {
      if (model_[dataset].fault || !try_to_reach(dataset, std::nullopt)) continue;
      for (const RelationshipId role : model_[dataset].down) try_to_reach(dataset, role);
    }
    for (const RelationshipId id : ids<RelationshipId>(model_.relationships.size())) {
      if (!model_[id].fault && !model_[id].is_many_to_many && model_[id].from == model_[id].to) {
        try_to_reach(model_[id].to, id);
      }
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
  // A dimension that two facts share can be named by either's field.
  for (const DatasetId home : model[metric].homes) {
    for (const FieldId field : model[home].fields) {
      const auto has_twin_in = [&](DatasetId other) {
        return other == home ||
               std::ranges::any_of(model[field].twins, [&](FieldId twin) { return model[twin].dataset == other; });
      };
      if (!model[field].twins.empty() && access.sees(field) && std::ranges::all_of(model[metric].homes, has_twin_in)) {
        add_once(uses, {field});
      }
    }
  }
  return uses;
}

}  // namespace steelyard
