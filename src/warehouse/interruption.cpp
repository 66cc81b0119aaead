#include "warehouse/interruption.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/error.h"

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

void pause(std::chrono::milliseconds duration, const Interruption& interruption) {
  const auto now = std::chrono::steady_clock::now();
  const auto end = std::min(now + duration, interruption.deadline.value_or(now + duration));
  sleep_unless_stopped(end - now, interruption.cancellation);
  interruption.check();
}

void sleep_unless_stopped(std::chrono::nanoseconds duration, const std::stop_token& token) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, token, duration, [] { return false; });
}

}  // namespace steelyard
