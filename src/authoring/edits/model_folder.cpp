#include "authoring/edits/model_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <thread>

#include "base/files.h"
#include "base/replace_file.h"
#include "base/text.h"
#include "engine/model_files.h"

namespace steelyard {
namespace fs = std::filesystem;

ModelFolder::ModelFolder(const std::string& model) : model_(model), folder_(fs::absolute(model)) {
  if (std::error_code ignored; fs::is_directory(folder_, ignored)) return;
  only_file_ = folder_.filename();
  folder_ = folder_.parent_path();
}

std::vector<ModelFile> ModelFolder::read() const {
  std::vector<ModelFile> files = read_model_files(model_);
  for (ModelFile& file : files) {
    file.path = only_file_.empty() ? fs::path(file.path).lexically_relative(model_).string() : only_file_;
  }
  return files;
}

void ModelFolder::require_inside(const std::string& path) const {
  if (path == only_file_) return;
  const auto refuse = [&](std::string_view why) {
    throw Error("forbidden", fmt::format("'{}' can't be written: {}.", excerpt(path), why));
  };
  if (!only_file_.empty()) refuse(fmt::format("the model is the one file {}", only_file_));
  if (path.contains('\0') || fs::path(path).is_absolute() || !is_model_path(path)) {
    refuse("give a relative path that ends in .yaml, and has no part that starts with a dot");
  }
  // Links to folders are not followed when the model is read, and others may lead anywhere.
  std::error_code failure;
  const fs::path inside = fs::canonical(folder_, failure) / path;
  if (fs::weakly_canonical(inside, failure) != inside || fs::is_symlink(inside, failure)) {
    refuse("it is a link, or lies behind one");
  }
}

ModelFolder::Lock::Lock(const ModelFolder& folder)
    : descriptor_(open(folder.folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  while (descriptor_ < 0 || flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
    const int cause = errno;
    if (cause == EWOULDBLOCK && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(5ms);
      continue;
    }
    close(descriptor_);
    if (cause == EWOULDBLOCK) throw Error("busy", "Another writer has the model.", "Try again in a moment.");
    throw Error("write_failed",
                fmt::format("Can't lock {}: {}.", folder.model_, std::generic_category().message(cause)));
  }
}

ModelFolder::Lock::~Lock() {
  // A child that is being started shares the descriptor for a moment, and would keep the lock.
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

void ModelFolder::write(const Lock& /*lock*/, std::span<const ModelFile> before,
                        std::span<const ModelFile> after) const {
  std::vector<const ModelFile*> changed;
  for (const ModelFile& file : after) {
    const std::string_view old_text = text_at(before, file.path);
    if (file.text == old_text) continue;
    require_inside(file.path);
    if (file.text.size() > max_file_bytes) {
      throw Error("too_large",
                  fmt::format("{} would be larger than {} MiB, which can't be read.", file.path, max_file_bytes >> 20),
                  "Split the model among the files of its folder.");
    }
    const fs::path path = folder_ / file.path;
    const bool exists = access(path.c_str(), F_OK) == 0;
    if ((exists ? read_file(path) : "") != old_text) {
      throw Error("revision_conflict", fmt::format("{} is not as it was when the model was read.", file.path),
                  "Read the model again.");
    }
    if (exists && access(path.c_str(), W_OK) != 0) {
      throw Error("write_failed", fmt::format("Can't write {}: it is read-only.", file.path));
    }
    changed.push_back(&file);
  }
  for (const ModelFile* file : changed) replace_file(folder_ / file->path, file->text);
}

std::string_view text_at(std::span<const ModelFile> files, std::string_view path) {
  const auto found = std::ranges::find(files, path, &ModelFile::path);
  return found == files.end() ? std::string_view() : found->text;
}

std::string revision_of(std::span<const ModelFile> files) {
  // FNV-1a, which is the same in every build.
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const ModelFile& file : files) {
    for (const char c : fmt::format("{}\n{}\n{}", file.path, file.text.size(), file.text)) {
      hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
    }
  }
  return fmt::format("r{:016x}", hash);
}

}  // namespace steelyard
