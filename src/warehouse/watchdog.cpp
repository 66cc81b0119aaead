#include "warehouse/watchdog.h"

#include <mutex>
#include <utility>
#include <vector>

namespace steelyard {

/// One thread looks at every watchdog, so that a query that ends in time starts no thread and wakes none.
class Watchdog::Patrol {
 public:
  /// Never destroyed: a query may still run while the process exits.
  static Patrol& instance() {
    static auto* const patrol = new Patrol;
    return *patrol;
  }

  void add(Watchdog* watchdog) {
    const std::scoped_lock lock(mutex_);
    watched_.push_back(watchdog);
    if (!std::exchange(is_on_duty_, true)) std::thread([this] { make_rounds(); }).detach();
  }

  void remove(Watchdog* watchdog) {
    const std::scoped_lock lock(mutex_);
    std::erase(watched_, watchdog);
  }

 private:
  void make_rounds() {
    for (;;) {
      std::this_thread::sleep_for(interruption_latency);
      const std::scoped_lock lock(mutex_);
      is_on_duty_ = !watched_.empty();
      if (!is_on_duty_) return;
      for (Watchdog* watchdog : watched_) {
        if (watchdog->stopper_.joinable() || !watchdog->interruption_.is_due()) continue;
        watchdog->stopper_ = std::jthread([watchdog](const std::stop_token& finished) {
          for (; !finished.stop_requested(); sleep_unless_stopped(interruption_latency, finished)) watchdog->stop_();
        });
      }
    }
  }

  std::mutex mutex_;
  std::vector<Watchdog*> watched_;
  bool is_on_duty_ = false;
};

Watchdog::Watchdog(const Interruption& interruption, std::function<void()> stop)
    : interruption_(interruption), stop_(std::move(stop)) {
  Patrol::instance().add(this);
}

Watchdog::~Watchdog() {
  Patrol::instance().remove(this);
}

}  // namespace steelyard
