// Keeps connections open between queries, and closes those that lie idle.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "warehouse/driver.h"

namespace steelyard {

/// Safe to share between threads. It sets no limit: its callers cap the queries that run at once.
class Pool {
 public:
  explicit Pool(std::unique_ptr<Connector> connector);

  /// The usable connection that was given back last, else a new one.
  std::unique_ptr<Connection> take(const Interruption& interruption);
  void give_back(std::unique_ptr<Connection> connection);

 private:
  struct Idle {
    std::unique_ptr<Connection> connection;
    std::chrono::steady_clock::time_point expiry;
  };

  std::unique_ptr<Connection> take_idle();
  void close_expired(const std::stop_token& stop);

  std::unique_ptr<Connector> connector_;
  std::mutex mutex_;
  std::condition_variable_any returned_;
  /// Oldest first.
  std::deque<Idle> idle_;
  std::jthread reaper_;
};

}  // namespace steelyard
