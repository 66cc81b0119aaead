#include "plan/listing.h"

#include <fmt/format.h>

#include "base/text.h"
#include "model/paths.h"

namespace steelyard {

DatasetId listed_dataset(const BoundQuery& query, const Model& model) {
  if (query.rows_of) return *query.rows_of;
  std::vector<FieldUse> uses;
  std::vector<DatasetId> datasets;
  for (const BoundQuery::Group& group : query.groups) {
    if (!group.source->refers_to(sql::Reference::To::Field)) continue;
    const FieldUse use = uses.emplace_back(FieldUse::of(group.source->reference));
    add_once(datasets, use.role ? model[*use.role].from : model[use.field].dataset);
  }
  if (datasets.empty()) {
    throw Error("no_primary_time_dimension", "metric_time means nothing without a metric.",
                "Add one, or name a time field.");
  }
  std::vector<DatasetId> roots = datasets;
  std::erase_if(roots, [&](DatasetId root) {
    return std::ranges::any_of(uses, [&](const FieldUse& use) {
      return best_paths(model, {.from = root, .to = model[use.field].dataset, .role = use.role, .up_only = true})
          .empty();
    });
  });
  if (roots.size() == 1) return roots.front();
  Texts names;
  for (const DatasetId dataset : datasets) names.push_back(model[dataset].name);
  throw Error(
      roots.empty() ? "no_join_path" : "ambiguous_join_path",
      fmt::format("With no metric, exactly one of {} must reach the others by many-to-one steps.", join(names, ", ")),
      "Add a metric, whose rows then connect them.");
}

}  // namespace steelyard
