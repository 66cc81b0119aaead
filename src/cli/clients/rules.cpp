#include "cli/clients/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace steelyard::cli {
namespace {

constexpr auto ways_of_working = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"metrics",
     "- Discover first: find the metric with `list_metrics`, and its fields with `list_dimensions`. Show the SQL from\n"
     "  `compile_sql`, then run the same query with `run_query`.\n"},
    {"guided",
     "- Discover first: find the metric with `discover` or `plan`, and a filter's values with `valid-values`. Show "
     "the\n"
     "  SQL from `execute` with `mode: sql`, then run the same query with `mode: run`.\n"},
    {"architect", "- Change the model only when asked to, through the server's tools, and show the change first.\n"},
});

constexpr std::string_view always =
    "- Never invent a metric, field or value: use only names that a tool returned.\n"
    "- Never derive a metric by hand, with SQL or arithmetic of your own. For a total, ask again without the "
    "grouping.\n"
    "- When no metric fits the question, say so, and name the nearest ones.\n"
    "- After an error, send its `suggested_retry` as it stands, or choose from its `candidates`.\n"
    "- With every answer, report the metric, the filters and the time range, and any `assumptions` and `warnings`.\n"
    "- Never present capped rows as complete: where `truncated` is true, say so or narrow the query.\n";

}  // namespace

std::string with_rules(std::string text, const std::string& server, const std::vector<std::string>& toolsets) {
  const std::string opening = fmt::format("<!-- {} rules: begin -->", server);
  const std::string closing = fmt::format("<!-- {} rules: end -->", server);
  std::string block =
      fmt::format("{}\n## Questions about our data\n\nAnswer them through the `{}` MCP server.\n\n", opening, server);
  for (const auto& [toolset, way] : ways_of_working) {
    if (std::ranges::contains(toolsets, toolset)) block += way;
  }
  block.append(always).append(closing);

  const std::size_t start = text.find(opening);
  if (start == std::string::npos) {
    return text + (text.empty() ? "" : text.ends_with('\n') ? "\n" : "\n\n") + block + '\n';
  }
  const std::size_t end = text.find(closing, start);
  if (end == std::string::npos) throw Error("invalid_document", fmt::format("`{}` is missing.", closing));
  return text.replace(start, end + closing.size() - start, block);
}

}  // namespace steelyard::cli
