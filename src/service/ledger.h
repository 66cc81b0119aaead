// Keeps account of calls: totals for monitoring, and the audit log of who asked what and what SQL ran.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "service/operation.h"

namespace steelyard {

/// How a call arrived. Empty parts don't apply.
struct Arrival {
  /// "cli", "stdio", "mcp", "sse" or "rest".
  std::string_view transport;
  std::string request_id;
  std::string peer;
  /// The name of the trusted proxy that spoke for the caller.
  std::string proxy;
};

/// Safe to share between threads.
class Ledger {
 public:
  static constexpr std::array bucket_seconds = {0.0001, 0.001, 0.01, 0.1, 0.5, 1.0, 5.0, 15.0, 60.0};

  struct Tally {
    /// By error code, or "ok".
    std::map<std::string, std::uint64_t, std::less<>> outcomes;
    /// Each call is in the first bucket that holds its duration. The last has no bound.
    std::array<std::uint64_t, bucket_seconds.size() + 1> buckets{};
    double seconds = 0;
  };

  /// Appends to `audit_path`, unless that is empty. Refuses with `write_failed`.
  explicit Ledger(const std::string& audit_path);
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger();

  /// `invoke`, on the record. An answer that can't be logged is withheld, as `audit_failed`.
  Reply invoke(const Operation& operation, Call call, const Arrival& arrival);
  /// For a request that was turned away before it named an operation.
  void note_refusal(const Error& error, const Arrival& arrival);

  /// By operation.
  std::map<std::string_view, Tally> tallies() const;

 private:
  void count(const Operation& operation, std::string_view outcome, double seconds);
  bool append(const Json& entry);

  int audit_file_ = -1;
  std::mutex audit_mutex_;
  mutable std::mutex tally_mutex_;
  std::map<std::string_view, Tally> tallies_;
};

}  // namespace steelyard
