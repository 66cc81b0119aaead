#include "agent/skills/sharing/bundle.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/replace_file.h"
#include "base/temporary_folder.h"
#include "base/text.h"

namespace steelyard::skills {
namespace {

void write_file_at(const fs::path& path, const Bundle::File& file) {
  replace_file(path, file.content);
  if (file.is_executable) {
    fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
  }
}

}  // namespace

void refuse_bundle_entry(std::string_view path, std::string_view why) {
  throw Error("unsafe_skill", fmt::format("The skill's entry '{}' {}.", excerpt(path), why),
              "A skill holds only plain files and folders, all inside its own folder.");
}

void refuse_bundle_size() {
  throw Error("unsafe_skill",
              fmt::format("A skill may have {} files and {} MiB at most.", max_bundle_files, max_bundle_bytes >> 20));
}

Bundle Bundle::of_folder(const fs::path& folder) {
  const fs::path root = resolved(folder);
  Bundle bundle;
  for (auto entry = fs::recursive_directory_iterator(root); entry != std::default_sentinel; ++entry) {
    const std::string path = entry->path().lexically_relative(root);
    if (is_left_out(entry->path().filename())) {
      entry.disable_recursion_pending();
      continue;
    }
    if (entry->is_symlink() && !lies_in(resolved(*entry), root)) refuse_bundle_entry(path, "is a link to the outside");
    if (entry->is_directory() && !entry->is_symlink()) continue;
    if (!entry->is_regular_file()) refuse_bundle_entry(path, "is not a plain file");
    if (entry->file_size() > max_bundle_bytes) refuse_bundle_size();
    bundle.add(path,
               {read_file(entry->path()), (entry->status().permissions() & fs::perms::owner_exec) != fs::perms{}});
  }
  return bundle;
}

void Bundle::add(std::string_view path, File file) {
  const fs::path written(path);
  if (written.is_absolute() || std::ranges::contains(written, "..")) {
    refuse_bundle_entry(path, "lies outside its folder");
  }
  const bool is_odd = std::ranges::any_of(path, [](unsigned char c) { return c < ' ' || c == '\\' || c == 0x7F; });
  const fs::path normal = written.lexically_normal();
  if (is_odd || !is_utf8(path) || !normal.has_filename()) refuse_bundle_entry(path, "has no usable name");
  if (std::ranges::any_of(normal, is_left_out)) return;

  bytes_ += file.content.size();
  if (bytes_ > max_bundle_bytes || files_.size() == max_bundle_files) refuse_bundle_size();
  if (!files_.emplace(normal, std::move(file)).second) refuse_bundle_entry(path, "comes twice");
}

void Bundle::unwrap() {
  if (files_.empty()) return;
  const std::string& first = files_.begin()->first;
  const std::string folder = first.substr(0, first.find('/')) + '/';
  if (!std::ranges::all_of(files_, [&](const auto& file) { return file.first.starts_with(folder); })) return;
  for (auto& [path, file] : std::exchange(files_, {})) files_.emplace(path.substr(folder.size()), std::move(file));
}

Skill Bundle::skill() const {
  const auto found = files_.find(skill_file);
  if (found == files_.end()) throw Error("invalid_skill", "The skill has no SKILL.md at its root.");
  return Skill::parse(found->second.content, skill_file);
}

std::string Bundle::checksum() const {
  // FNV-1a.
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const auto& [path, file] : files_) {
    for (const unsigned char byte : fmt::format("{}\n{}\n{}", path, file.content.size(), file.content)) {
      hash = (hash ^ byte) * 0x100000001B3;
    }
  }
  return fmt::format("{:016x}", hash);
}

void Bundle::replace(const fs::path& folder, const Files& extra) const {
  const TemporaryFolder staging(folder.parent_path());
  const fs::path draft = staging.path() / "new";
  try {
    fs::create_directory(draft);
    for (const auto& [path, file] : files_) write_file_at(draft / path, file);
    for (const auto& [path, file] : extra) write_file_at(draft / path, file);
    if (fs::exists(fs::symlink_status(folder))) fs::rename(folder, staging.path() / "old");
    fs::rename(draft, folder);
  } catch (const fs::filesystem_error& failure) {
    throw Error("write_failed", fmt::format("Can't write {}: {}.", folder.string(), failure.code().message()));
  }
}

}  // namespace steelyard::skills
