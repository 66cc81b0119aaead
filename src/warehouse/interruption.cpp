#include <algorithm>

#include "base/error.h"
#include "warehouse/connection.h"

namespace steelyard {

bool Interruption::is_due() const {
  return cancellation.stop_requested() || (deadline && std::chrono::steady_clock::now() >= *deadline);
}

std::optional<std::chrono::milliseconds> Interruption::time_left() const {
  using std::chrono::milliseconds;
  if (!deadline) return std::nullopt;
  return std::max(std::chrono::ceil<milliseconds>(*deadline - std::chrono::steady_clock::now()), milliseconds(1));
}

void Interruption::check() const {
  if (cancellation.stop_requested()) throw Error("cancelled", "The query was cancelled.");
  if (is_due()) {
    throw Error("timeout", "The query ran out of time, and was stopped.",
                "Narrow it with a time range or a filter, or group by fewer fields.");
  }
}

}  // namespace steelyard
