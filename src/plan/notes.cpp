#include "plan/notes.h"

#include <fmt/format.h>

namespace steelyard {

Warning PartialPeriod::warning() const {
  return {"partial_period", fmt::format("The {} of {} is {}, so it can't be compared with whole ones.", period.name(),
                                        start.shortest(), is_cut_by_range ? "cut short by the range" : "not over yet")};
}

void Notes::claim(KeyClaim claim) {
  const auto is_same = [&](const KeyClaim& other) {
    return *other.key == *claim.key && other.validity == claim.validity;
  };
  if (std::ranges::none_of(keys, is_same)) keys.push_back(claim);
}

}  // namespace steelyard
