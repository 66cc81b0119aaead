#include "agent/skills/sharing/receipt.h"

#include <fmt/format.h>

#include "base/document.h"
#include "base/error.h"
#include "base/files.h"

namespace steelyard::skills {
namespace {

/// Hidden, so that no bundle can bring one along.
constexpr const char* receipt_file = ".steelyard.json";
constexpr int receipt_format = 1;

}  // namespace

std::optional<Receipt> Receipt::of(const fs::path& folder) {
  const fs::path path = folder / receipt_file;
  if (std::error_code ignored; !fs::exists(path, ignored)) return std::nullopt;
  try {
    const Json receipt = parse_json(read_file(path));
    if (receipt["format"].integer() == receipt_format) {
      return Receipt{receipt["source"].text(), receipt["checksum"].text(), receipt["pin"].text()};
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): refused below, in better words.
  }
  throw Error("invalid_skill", fmt::format("{} is damaged, or from a later Steelyard.", path.string()),
              "Install the skill again with --force.");
}

bool Receipt::is_edited(const fs::path& folder) const {
  try {
    return Bundle::of_folder(folder).checksum() != checksum;
  } catch (const Error&) {
    return true;
  }
}

void install(const Fetched& skill, const fs::path& folder) {
  const auto& [bundle, source, pin] = skill;
  Json receipt = Json::object({{"format", receipt_format}, {"source", source}, {"checksum", bundle.checksum()}});
  bundle.replace(folder, {{receipt_file, {receipt.set_unless_blank("pin", pin).dump() + '\n'}}});
}

void require_untouched(const fs::path& folder) {
  if (!fs::exists(fs::symlink_status(folder))) return;
  const std::optional<Receipt> receipt = Receipt::of(folder);
  if (receipt && !receipt->is_edited(folder)) return;
  throw Error("skill_edited",
              fmt::format("{} {}.", folder.string(),
                          receipt ? "was edited since it was installed" : "was not put there by `skill install`"),
              "Pass --force to lose what it holds.");
}

}  // namespace steelyard::skills
