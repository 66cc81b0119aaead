// The folder that the agent works in, and the one list of the files that its tools and scripts may not touch.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "agent/config.h"
#include "agent/paths.h"
#include "engine/engine.h"

namespace steelyard::agent {

enum class Guard : std::uint8_t {
  None,
  /// It decides what the agent may do, or what runs later.
  Unwritable,
  /// It holds connections or keys, and is neither read nor written.
  Secret,
};

struct GuardedPath {
  /// Absolute, with no link in it. A folder's guard covers all that it holds.
  fs::path path;
  Guard guard;
};

class Workspace {
 public:
  /// `secret_files` are more to keep from it, such as the API keys and the audit log. Empty ones are skipped.
  Workspace(const Config& config, const Node& node, const EngineOptions& engine,
            const std::vector<std::string>& secret_files = {});

  /// Absolute, with no link in it.
  const fs::path& root() const { return root_; }
  std::string name_of(const fs::path& file) const { return file.lexically_relative(root_); }

  /// The real place of a path that the model wrote. Refuses with `path_forbidden` one that is outside or guarded.
  fs::path to_read(std::string_view path) const;
  fs::path to_write(std::string_view path) const;

  /// By its place, its name and its content. `path` is absolute, with no link in it.
  Guard guard_of(const fs::path& path) const;

  /// For a sandbox: the known places, inside the workspace or not, of which some don't exist and must not be made; then
  /// what a walk through the workspace finds. Refuses a workspace of over 200,000 files as `workspace_too_large`.
  std::vector<GuardedPath> guarded_paths() const;

 private:
  void guard(const std::string& path, Guard guard);
  void guard_connections(const std::string& file);
  fs::path inside(std::string_view path) const;

  fs::path root_;
  std::vector<GuardedPath> known_;
};

}  // namespace steelyard::agent
