#include "plan/plan.h"

namespace steelyard {

Texts Plan::columns() const {
  Texts names = group_names;
  for (std::size_t i = 0; i < shown_metrics; ++i) names.push_back(metrics[i].name);
  return names;
}

Relation Stored::read() const {
  Relation relation{.groups = groups, .values = values};
  relation.select.from.alias = cte;
  return relation;
}

}  // namespace steelyard
