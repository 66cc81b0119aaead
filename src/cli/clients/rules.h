// The rules that tell an agent how to use the tools, for a project's AGENTS.md or CLAUDE.md.
#pragma once

#include <string>
#include <vector>

namespace steelyard::cli {

/// `text` with the rules for that server at its end, or in place of those written for it before.
std::string with_rules(std::string text, const std::string& server, const std::vector<std::string>& toolsets);

}  // namespace steelyard::cli
