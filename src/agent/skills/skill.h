// A skill, as its SKILL.md describes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agent/paths.h"
#include "agent/skills/command.h"
#include "base/json.h"

namespace steelyard::skills {

inline constexpr std::string_view skill_file = "SKILL.md";

struct Skill {
  /// Each refuses with `invalid_skill`. `place` names the file in that error.
  static Skill parse(std::string_view text, std::string_view place);
  static Skill read(const fs::path& folder);

  /// All that its scripts may do, a line each, for someone who is about to trust it.
  std::vector<std::string> powers() const;
  /// Those that go beyond its commands and the workspace.
  std::vector<std::string> needs() const;

  std::string name;
  std::string description;
  std::string version;
  std::vector<std::string> tags;
  std::string instructions;
  Json front_matter;
  /// Empty for one that is not on disk.
  fs::path folder;

  bool is_for_model = true;
  bool is_for_user = true;
  /// The nodes that may use it; all where it is empty.
  std::vector<std::string> nodes;

  std::vector<CommandRule> commands;
  bool needs_datasource = false;
  bool needs_network = false;
  std::vector<std::string> needed_variables;
};

/// Whether a file or a folder of this name is no part of a skill: it is hidden, as `.env` is, or a tool's cache.
bool is_left_out(const fs::path& name);

/// Whether `text` is safe as the name of a folder and in a URL, as a skill's name and version must be.
bool is_plain_label(std::string_view text);

}  // namespace steelyard::skills
