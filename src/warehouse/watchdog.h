// Interrupts a blocking call from another thread.
#pragma once

#include <functional>
#include <thread>

#include "warehouse/interruption.h"

namespace steelyard {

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

}  // namespace steelyard
