// A skill's files in memory, on their way from one place to another.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "agent/skills/skill.h"

namespace steelyard::skills {

inline constexpr std::size_t max_bundle_bytes = std::size_t{32} << 20;
inline constexpr std::size_t max_bundle_files = 2000;

/// It holds only plain files, under relative paths that never climb, so nothing in it can be written outside the
/// folder that it is given. What would break that, or the limits above, is refused as `unsafe_skill`.
class Bundle {
 public:
  struct File {
    std::string content;
    bool is_executable = false;

    bool operator==(const File&) const = default;
  };

  using Files = std::map<std::string, File, std::less<>>;

  /// A link to a file of the folder counts as that file.
  static Bundle of_folder(const fs::path& folder);

  /// Drops a file that `is_left_out`, or is in such a folder.
  void add(std::string_view path, File file);
  /// Takes away the one folder that everything is in, if there is one and no SKILL.md beside it.
  void unwrap();

  const Files& files() const { return files_; }
  Skill skill() const;
  /// Tells an edited copy from the original. It is stored, so it must never change.
  std::string checksum() const;

  /// Makes `folder` hold these files and `extra`, and nothing else. A reader finds the old whole, none, or the new
  /// whole.
  void replace(const fs::path& folder, const Files& extra = {}) const;

  bool operator==(const Bundle&) const = default;

 private:
  Files files_;
  std::size_t bytes_ = 0;
};

[[noreturn]] void refuse_bundle_entry(std::string_view path, std::string_view why);
[[noreturn]] void refuse_bundle_size();

}  // namespace steelyard::skills
