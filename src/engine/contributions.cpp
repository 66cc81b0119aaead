#include "engine/contributions.h"

#include <cmath>

namespace steelyard {

std::vector<Contribution> contributions_to_sum(const Movement& whole, std::span<const Movement> parts) {
  Amount size = 0;
  for (const Movement& part : parts) size += std::abs(part.before.numerator);
  const Amount change = whole.now.numerator - whole.before.numerator;
  std::vector<Contribution> contributions;
  for (const auto& [before, now] : parts) {
    const Amount own = now.numerator - before.numerator;
    const Amount expected = size == 0 ? 0 : change * std::abs(before.numerator) / size;
    contributions.push_back({.total = own, .surprise = std::abs(own - expected)});
  }
  return contributions;
}

// Weights and rates are taken halfway between the periods, which leaves no cross term. A weight's change is valued at
// the distance of the part's rate from the whole's: a part that grows at the average rate moves nothing.
std::vector<Contribution> contributions_to_ratio(const Movement& whole, std::span<const Movement> parts) {
  const auto rate = [](const Level& level) { return level.numerator / level.denominator; };
  const Amount middle_rate = (rate(whole.before) + rate(whole.now)) / 2;
  const Amount change = rate(whole.now) - rate(whole.before);
  std::vector<Contribution> contributions;
  for (const auto& [before, now] : parts) {
    const Amount weight_before = before.denominator / whole.before.denominator;
    const Amount weight_now = now.denominator / whole.now.denominator;
    const Amount total = now.numerator / whole.now.denominator - before.numerator / whole.before.denominator -
                         middle_rate * (weight_now - weight_before);
    // A part that is in one period only has one rate.
    const Amount own_rate =
        before.denominator == 0 && now.denominator == 0
            ? middle_rate
            : (rate(before.denominator == 0 ? now : before) + rate(now.denominator == 0 ? before : now)) / 2;
    contributions.push_back({total, (weight_now - weight_before) * (own_rate - middle_rate),
                             std::abs(total - change * (weight_before + weight_now) / 2)});
  }
  return contributions;
}

}  // namespace steelyard
