#include "plan/plan.h"

#include <fmt/format.h>

namespace steelyard {

Texts Plan::columns() const {
  Texts names = group_names;
  for (std::size_t i = 0; i < shown_metrics; ++i) names.push_back(metrics[i].name);
  return names;
}

Warning PartialPeriod::warning() const {
  return {"partial_period", fmt::format("The {} of {} is {}, so it can't be compared with whole ones.", period.name(),
                                        start.shortest(), is_cut_by_range ? "cut short by the range" : "not over yet")};
}

Relation Stored::read() const {
  Relation relation{.groups = groups, .values = values};
  relation.select.from.alias = cte;
  return relation;
}

void Notes::claim(KeyClaim claim) {
  const auto is_same = [&](const KeyClaim& other) {
    return *other.key == *claim.key && other.validity == claim.validity;
  };
  if (std::ranges::none_of(keys, is_same)) keys.push_back(claim);
}

}  // namespace steelyard
