// What has been learnt from warehouses, kept for as long as it can be trusted.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace steelyard {

struct WarehouseQuestion {
  /// The warehouse's name and the SQL, which holds whatever policies apply.
  std::string text;
  /// Where there is none, a finding lasts ten minutes.
  std::optional<std::string> data_version;
};

/// Safe to share between threads. Each caller under a policy asks questions of their own, hence the bound.
template <class Finding, std::size_t MaxEntries>
class Memory {
 public:
  /// What was found before, if that still holds; else what `find_out` returns.
  Finding answer(WarehouseQuestion question, auto&& find_out) {
    if (std::optional<Finding> known = recall(question)) return *known;
    Finding finding = find_out();
    const std::scoped_lock lock(mutex_);
    if (entries_.size() == MaxEntries) entries_.clear();
    entries_[std::move(question.text)] = {std::move(question.data_version), Clock::now(), finding};
    return finding;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::minutes blind_trust{10};

  struct Entry {
    std::optional<std::string> data_version;
    Clock::time_point learnt;
    Finding finding;
  };

  std::optional<Finding> recall(const WarehouseQuestion& question) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(question.text);
    if (found == entries_.end() || found->second.data_version != question.data_version) return std::nullopt;
    if (!question.data_version && Clock::now() - found->second.learnt > blind_trust) return std::nullopt;
    return found->second.finding;
  }

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace steelyard
