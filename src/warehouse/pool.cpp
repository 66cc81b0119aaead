#include "warehouse/pool.h"

namespace steelyard {

using Clock = std::chrono::steady_clock;

Pool::Pool(std::unique_ptr<Connector> connector)
    : connector_(std::move(connector)), reaper_([this](const std::stop_token& stop) { close_expired(stop); }) {}

std::unique_ptr<Connection> Pool::take(const Interruption& interruption) {
  interruption.check();
  while (std::unique_ptr<Connection> connection = take_idle()) {
    if (connection->is_usable()) return connection;
  }
  return connector_->connect(interruption);
}

std::unique_ptr<Connection> Pool::take_idle() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle_.back().connection);
  idle_.pop_back();
  return connection;
}

void Pool::give_back(std::unique_ptr<Connection> connection) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back({std::move(connection), Clock::now() + connector_->idle_limit()});
  returned_.notify_one();
}

void Pool::close_expired(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (returned_.wait(lock, stop, [&] { return !idle_.empty(); }) && !stop.stop_requested()) {
    if (const Clock::time_point expiry = idle_.front().expiry; Clock::now() < expiry) {
      // On a variable of its own, so that the queries in between don't wake this thread.
      std::condition_variable_any().wait_until(lock, stop, expiry, [] { return false; });
      continue;
    }
    std::unique_ptr<Connection> expired = std::move(idle_.front().connection);
    idle_.pop_front();
    lock.unlock();
    expired.reset();
    lock.lock();
  }
}

}  // namespace steelyard
