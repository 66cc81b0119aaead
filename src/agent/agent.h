// The data agent: one node of agent.yml, with its model, its tools, its servers and its skills.
#pragma once

#include <set>
#include <string>

#include "agent/builtin/operations.h"
#include "agent/loop/loop.h"
#include "agent/outside_tools.h"
#include "agent/skills/skill_tools.h"
#include "agent/workspace.h"

namespace steelyard::agent {

/// Making one touches no server. All that it is given must outlive it.
class Agent {
 public:
  Agent(const Config& config, const Node& node, const Workspace& workspace, const Backend& backend, Audience& audience);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;

  const ModelSettings& model() const { return model_.settings(); }
  skills::SkillTools& skills() { return skills_; }

  /// Refuses as Loop::answer does.
  std::string answer(History& history, std::string message, const std::stop_token& cancellation);
  /// Of the last answer, or attempt at one.
  const Effort& effort() const { return effort_; }

  /// The tools as they are now. Valid until the next call of this or of `answer`.
  const Toolbox& gather_tools(const std::stop_token& cancellation);

 private:
  void add_built_in(Tool tool);
  void accept(Offer offer);
  Tool explore_tool();
  std::string surroundings() const;
  void warn_once(const Warning& warning);

  const Node& node_;
  const Workspace& workspace_;
  Backend backend_;
  Audience& audience_;
  LanguageModel model_;
  Warden warden_;
  skills::SkillTools skills_;
  OutsideTools servers_;

  Toolbox toolbox_{warden_};
  std::string sources_instructions_;
  std::set<std::string> warned_;
  Effort effort_;
};

}  // namespace steelyard::agent
