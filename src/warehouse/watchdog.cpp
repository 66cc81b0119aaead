#include "warehouse/watchdog.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace steelyard {
namespace {

void sleep_unless_stopped(std::chrono::nanoseconds duration, const std::stop_token& token) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, token, duration, [] { return false; });
}

}  // namespace

Watchdog::Watchdog(const Interruption& interruption, std::function<void()> stop) {
  if (!interruption.cancellation.stop_possible() && !interruption.deadline) return;
  thread_ = std::jthread([&interruption, stop = std::move(stop)](const std::stop_token& finished) {
    while (!finished.stop_requested()) {
      if (interruption.is_due()) stop();
      sleep_unless_stopped(interruption_latency, finished);
    }
  });
}

void pause(std::chrono::milliseconds duration, const Interruption& interruption) {
  const auto now = std::chrono::steady_clock::now();
  const auto end = std::min(now + duration, interruption.deadline.value_or(now + duration));
  sleep_unless_stopped(end - now, interruption.cancellation);
  interruption.check();
}

}  // namespace steelyard
