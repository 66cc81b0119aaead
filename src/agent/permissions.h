// Which calls are allowed, which ask first, and which are denied.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"

namespace steelyard::agent {

/// Loosest first.
enum class Permission : std::uint8_t { Allow, Ask, Deny };

class Permissions {
 public:
  /// Puts the `permissions` of agent.yml or of a node after what is there. Refuses with `invalid_config`.
  void add(const Json& written);

  /// That of the last rule that matches. With none it is the default, but that a read does not ask.
  Permission of(const std::string& category, const std::string& subject, bool is_read_only) const;
  /// The most that any tool of the category can have.
  Permission loosest_in(const std::string& category) const;

 private:
  struct Rule {
    std::string category;
    std::string pattern;
    Permission permission;
  };

  Permission default_ = Permission::Ask;
  std::vector<Rule> rules_;
};

/// Whether `name` matches one of the `globs`, in which `*` stands for any text.
bool matches_any(std::span<const std::string> globs, const std::string& name);

}  // namespace steelyard::agent
