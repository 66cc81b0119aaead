// What has been learnt from warehouses, kept for as long as it can be trusted.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/type.h"

namespace steelyard {

/// Safe to share between threads.
class Memory {
 public:
  /// The type of a probe's column, or any type for a check that passed.
  using Finding = Type;

  struct Question {
    /// The warehouse's name and the SQL, which holds whatever policies apply.
    std::string text;
    /// Where there is none, a finding lasts ten minutes.
    std::optional<std::string> data_version;
  };

  std::optional<Finding> recall(const Question& question) const;
  void remember(Question question, Finding finding);

 private:
  struct Entry {
    std::optional<std::string> data_version;
    std::chrono::steady_clock::time_point learnt;
    Finding finding;
  };

  mutable std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace steelyard
