#include "agent/prompts.h"

#include <algorithm>
#include <array>
#include <utility>

namespace steelyard::agent {
namespace {

constexpr auto prompt_files = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "prompts.inc"
});

/// They stand where the file has its first rule, which is that of the `metrics` toolset.
constexpr auto ways_of_working = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"guided",
     "- Discover first: find the metric with `discover` or `plan`, and a filter's values with `valid-values`. "
     "Show the\n  SQL from `execute` with `mode: sql`, then run the same query with `mode: run`.\n"},
    {"architect", "- Change the model only when asked to, through the server's tools, and show the change first.\n"},
});

}  // namespace

std::string prompt_named(std::string_view name) {
  return std::string(
      std::ranges::find(prompt_files, std::string(name) + ".md", [](const auto& file) { return file.first; })->second);
}

std::string rules_for(std::string_view server, std::span<const std::string> toolsets) {
  std::string rules = prompt_named("tools");
  const std::size_t first = rules.find("\n- ") + 1;
  const std::size_t length = rules.find("\n- ", first) + 1 - first;
  std::string ways = std::ranges::contains(toolsets, "metrics") ? rules.substr(first, length) : "";
  for (const auto& [toolset, way] : ways_of_working) {
    if (std::ranges::contains(toolsets, toolset)) ways += way;
  }
  constexpr std::string_view default_server = "steelyard";
  return rules.replace(first, length, ways).replace(rules.find(default_server), default_server.size(), server);
}

}  // namespace steelyard::agent
