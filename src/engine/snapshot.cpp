#include "engine/snapshot.h"

#include <fmt/format.h>

#include <atomic>

#include "language/vocabulary.h"

namespace steelyard {

const language::Vocabulary& Snapshot::vocabulary() const {
  std::call_once(is_indexed, [&] { index = std::make_shared<language::Vocabulary>(*model); });
  return *index;
}

std::shared_ptr<const Snapshot> snapshot_of(Reading reading, const std::string& origin) {
  if (reading.models.empty()) {
    const Issue& first = *std::ranges::find_if(reading.issues, &Issue::is_error);
    const std::string place = first.file.empty() ? origin : first.place();
    throw Error("invalid_model", fmt::format("{}: {}", place, first.message), first.hint);
  }
  if (reading.models.size() > 1) {
    std::vector<std::string> names;
    names.reserve(reading.models.size());
    for (const auto& model : reading.models) names.emplace_back(model->name);
    throw Error("ambiguous_model", fmt::format("{} holds {} models.", origin, names.size()),
                "Choose one with --model-name.")
        .with_candidates(std::move(names));
  }
  static std::atomic<std::uint64_t> revisions;
  return std::make_shared<Snapshot>(std::move(reading.models.front()), std::move(reading.issues), ++revisions);
}

}  // namespace steelyard
