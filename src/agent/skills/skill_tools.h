// The skills that a node may use, as the tools `load_skill` and `skill_execute_command`.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "agent/builtin/operations.h"
#include "agent/config.h"
#include "agent/skills/shelf.h"
#include "agent/tool.h"
#include "agent/workspace.h"

namespace steelyard::skills {

/// All that it is given must outlive it.
class SkillTools {
 public:
  SkillTools(const agent::Config& config, const agent::Node& node, const agent::Workspace& workspace,
             const agent::Backend& backend);

  agent::Offer offer();

  /// Those that the person may call for by name, as the folders are now.
  std::vector<Skill> for_user();
  /// What `load_skill` gives. The model may then run its commands.
  std::string load(const Skill& skill);

 private:
  void look_again();
  agent::Permission permission(const std::string& category, const Skill& skill) const;
  bool is_for_node(const Skill& skill) const;
  bool is_for_model(const Skill& skill) const;
  bool may_run(const Skill& skill) const;
  /// One that is denied is as unknown as one that does not exist.
  const Skill& skill_in(const Json& arguments) const;

  agent::Tool loading_tool();
  agent::Tool running_tool();
  std::string read_reference(const Skill& skill, std::string_view file) const;
  agent::Intent intent_to_run(const Json& arguments);
  agent::ToolResult run(const Json& arguments, const std::stop_token& cancellation);
  Json answer_script(const Json& request, const std::stop_token& cancellation) const;
  const std::optional<std::string>& obstacle();
  /// A sentence on what a sandbox could not guard in this workspace, if there is anything.
  std::optional<std::string> gap_in_sandbox() const;

  const agent::Config& config_;
  const agent::Node& node_;
  const agent::Workspace& workspace_;
  agent::Backend backend_;
  Shelf shelf_{{}};
  std::set<std::string, std::less<>> loaded_;
  bool has_tried_sandbox_ = false;
  std::optional<std::string> obstacle_;
};

}  // namespace steelyard::skills
