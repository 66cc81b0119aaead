// Cancellations and deadlines, and waits that heed them.
#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

namespace steelyard {

/// What ends a query early, in the warehouse too: with the error `cancelled` or `timeout`.
struct Interruption {
  std::stop_token cancellation;
  std::optional<std::chrono::steady_clock::time_point> deadline;

  bool is_due() const;
  /// Throws the error, once it is due.
  void check() const;
  /// The time until the deadline, and at least a millisecond.
  std::optional<std::chrono::milliseconds> time_left() const;
};

/// The longest that any wait goes without a look at its Interruption.
inline constexpr std::chrono::milliseconds interruption_latency{20};

/// For work that must not hold up an answer, such as telling a warehouse to stop.
inline Interruption within(std::chrono::milliseconds limit) {
  return {.deadline = std::chrono::steady_clock::now() + limit};
}

/// Sleeps, unless `interruption` comes due, which is thrown.
void pause(std::chrono::milliseconds duration, const Interruption& interruption);
void sleep_unless_stopped(std::chrono::nanoseconds duration, const std::stop_token& token);

}  // namespace steelyard
