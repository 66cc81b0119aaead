#include "agent/permissions.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/arguments.h"
#include "base/error.h"
#include "base/text.h"

namespace steelyard::agent {
namespace {

bool matches_glob(const std::string& glob, const std::string& name) {
  return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

Permission permission_in(const Json& value, const Json& holder) {
  constexpr std::array<std::string_view, 3> names = {"allow", "ask", "deny"};
  const auto* const found = std::ranges::find(names, to_lower(value.text()));
  if (found == names.end()) {
    throw Error("invalid_config", fmt::format("A permission is allow, ask or deny, not '{}'.", excerpt(value.text())))
        .at_line(holder.line());
  }
  return static_cast<Permission>(found - names.begin());
}

}  // namespace

void Permissions::add(const Json& written) {
  if (!written.is_null() && !written.is_object()) refuse_argument(written, "permissions", "an object");
  // A misspelt key would quietly allow what it was meant to deny.
  check_keys(written, "default default_permission rules profile", "invalid_config");
  for (const char* key : {"default_permission", "default"}) {
    if (const Json* value = written.find(key)) default_ = permission_in(*value, *value);
  }
  for (const Json& rule : one_or_many(written["rules"])) {
    check_keys(rule, "tool pattern permission", "invalid_config");
    if (!rule["tool"].is_string()) {
      throw Error("invalid_config", "A permission rule needs `tool`, such as db_tools or mcp.NAME.")
          .at_line(rule.line());
    }
    const std::string_view pattern = rule.find("pattern") ? text_argument(rule["pattern"], "pattern") : "*";
    rules_.emplace_back(rule["tool"].text(), std::string(pattern), permission_in(rule["permission"], rule));
  }
}

Permission Permissions::of(const std::string& category, const std::string& subject, bool is_read_only) const {
  for (const Rule& rule : rules_ | std::views::reverse) {
    if (matches_glob(rule.category, category) && matches_glob(rule.pattern, subject)) return rule.permission;
  }
  return is_read_only && default_ == Permission::Ask ? Permission::Allow : default_;
}

Permission Permissions::loosest_in(const std::string& category) const {
  Permission loosest = default_;
  for (const Rule& rule : rules_) {
    if (!matches_glob(rule.category, category)) continue;
    loosest = rule.pattern == "*" ? rule.permission : std::min(loosest, rule.permission);
  }
  return loosest;
}

bool matches_any(std::span<const std::string> globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return matches_glob(glob, name); });
}

}  // namespace steelyard::agent
