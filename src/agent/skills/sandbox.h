// Runs a program inside bubblewrap, where it sees only what it is shown.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/paths.h"
#include "base/process.h"

namespace steelyard::skills {

/// Tries to make one. If that fails, a clause that says why.
std::optional<std::string> sandbox_obstacle();

/// It starts with the system's programs and libraries, an empty home and /tmp, and the workspace.
///
/// Only a path that exists can be covered, so a guarded one that doesn't is made an empty folder for as long as this
/// lives. Sandboxes in one workspace therefore take turns: removing that folder would uncover it in another.
class Sandbox {
 public:
  /// `scratch` is a folder of this run's own, which the program may read.
  Sandbox(fs::path workspace, const fs::path& scratch, const std::stop_token& cancellation);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  /// For reading only, wherever it is, unless the way there is a link out of the workspace.
  void show(const fs::path& path);
  /// Shows the programs of a PATH and their libraries, as a virtual environment or a version manager lays them out.
  void show_programs(std::string_view search_path, const fs::path& program);
  // These two take resolved paths, and show nothing that was not to be seen.
  void keep_unchanged(const fs::path& path);
  void hide(const fs::path& path);

  /// What runs `program` in here.
  Program around(Program program, bool has_network) const;

 private:
  /// A stricter one replaces a looser one.
  enum class View : std::uint8_t { Writable, Readable, Hidden };

  void show_installation(const fs::path& programs);
  void guard(const fs::path& path, View view);
  void set(const fs::path& path, View view);
  /// As the nearest mount above it has it.
  std::optional<View> view_of(const fs::path& path) const;

  fs::path workspace_;
  fs::path empty_folder_;
  /// A folder sorts before what it holds, which is the order to mount them in.
  std::map<fs::path, View> mounts_;
  /// Links that the host has on the way to a mount, and where each really leads.
  std::map<fs::path, fs::path> links_;
  std::vector<fs::path> placeholders_;
  int lock_;
};

}  // namespace steelyard::skills
