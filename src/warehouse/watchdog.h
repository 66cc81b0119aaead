// Interrupts a blocking call from another thread.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "warehouse/connection.h"

namespace steelyard {

/// The longest that any wait goes without a look at its Interruption.
inline constexpr std::chrono::milliseconds interruption_latency{20};

/// While it lives and `interruption` is due, calls `stop` again and again: one call might come before the work starts.
class Watchdog {
 public:
  Watchdog(const Interruption& interruption, std::function<void()> stop);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  class Patrol;

  const Interruption& interruption_;
  std::function<void()> stop_;
  /// Started only once the interruption is due, since `stop` may itself block.
  std::jthread stopper_;
};

/// For work that must not hold up an answer, such as telling a warehouse to stop.
inline Interruption within(std::chrono::milliseconds limit) {
  return {.deadline = std::chrono::steady_clock::now() + limit};
}

/// Sleeps, unless `interruption` comes due, which is thrown.
void pause(std::chrono::milliseconds duration, const Interruption& interruption);

}  // namespace steelyard
