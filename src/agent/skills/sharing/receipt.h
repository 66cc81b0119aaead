// What is kept with an installed skill: where it came from, and what it was then.
#pragma once

#include <optional>
#include <string>

#include "agent/skills/sharing/catalog.h"

namespace steelyard::skills {

struct Receipt {
  /// Nothing for a skill that was put there by hand. Refuses one of a later format as `invalid_skill`.
  static std::optional<Receipt> of(const fs::path& folder);

  /// Whether the files in `folder` are no longer those that were installed.
  bool is_edited(const fs::path& folder) const;

  std::string source;
  std::string checksum;
  /// The version that was asked for by name, if one was.
  std::string pin;
};

/// Makes `folder` hold the skill and its receipt.
void install(const Fetched& skill, const fs::path& folder);

/// Refuses, as `skill_edited`, a folder that holds what someone wrote or edited.
void require_untouched(const fs::path& folder);

}  // namespace steelyard::skills
