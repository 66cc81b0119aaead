#include "engine/memory.h"

namespace steelyard {
namespace {

constexpr std::chrono::minutes blind_trust{10};
/// Each caller under a policy asks questions of their own.
constexpr std::size_t max_entries = 20'000;

}  // namespace

std::optional<Memory::Finding> Memory::recall(const Question& question) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(question.text);
  if (found == entries_.end() || found->second.data_version != question.data_version) return std::nullopt;
  if (!question.data_version && std::chrono::steady_clock::now() - found->second.learnt > blind_trust) {
    return std::nullopt;
  }
  return found->second.finding;
}

void Memory::remember(Question question, Finding finding) {
  const std::scoped_lock lock(mutex_);
  if (entries_.size() == max_entries) entries_.clear();
  entries_[std::move(question.text)] = {std::move(question.data_version), std::chrono::steady_clock::now(), finding};
}

}  // namespace steelyard
