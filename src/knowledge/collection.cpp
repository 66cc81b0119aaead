// Finds and reads a team's files.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/files.h"
#include "base/text.h"
#include "knowledge/passages.h"

namespace steelyard::knowledge {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_entries_seen = 50'000;
constexpr std::size_t max_bytes_in_file = std::size_t{1} << 20;
constexpr std::size_t max_bytes_in_all = std::size_t{32} << 20;
constexpr std::size_t max_passages = 100'000;
constexpr std::size_t max_passage_bytes = 8'000;
constexpr std::size_t max_warnings = 3;

bool is_of(Genre genre, const fs::path& file) {
  const std::string extension = to_lower(file.extension().string());
  return genre == Genre::Sql ? extension == ".sql" : extension == ".md" || extension == ".markdown";
}

/// Other people's packages, a build's output, and skills, which have permissions of their own.
bool is_foreign(const fs::path& folder) {
  constexpr std::array names = {"node_modules", "dbt_packages", "site-packages", "target"};
  std::error_code ignored;
  return std::ranges::contains(names, folder.filename().string()) || fs::exists(folder / "SKILL.md", ignored);
}

class Collector {
 public:
  explicit Collector(Genre genre) : genre_(genre) {}

  void add(const fs::path& path) {
    std::error_code failure;
    if (!fs::is_directory(path, failure)) {
      if (failure || is_of(genre_, path)) read(path, path.filename());
      return;
    }
    for (const fs::path& file : files_in(path)) read(file, file.lexically_relative(path));
  }

  Collection collection;

 private:
  void warn(std::string message) {
    if (collection.warnings.size() < max_warnings) collection.warnings.push_back({"file_skipped", std::move(message)});
  }

  std::vector<fs::path> files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code failure;
    std::size_t seen = 0;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, failure);
    for (; !failure && entry != end(entry) && ++seen <= max_entries_seen; entry.increment(failure)) {
      std::error_code ignored;
      const fs::file_type type = entry->symlink_status(ignored).type();
      if (entry->path().filename().string().starts_with('.') ||
          (type == fs::file_type::directory && is_foreign(entry->path()))) {
        entry.disable_recursion_pending();
      } else if (type == fs::file_type::regular && is_of(genre_, entry->path())) {
        files.push_back(entry->path());
      }
    }
    if (failure) warn(fmt::format("Can't list all of {}: {}.", folder.string(), failure.message()));
    if (seen > max_entries_seen) {
      warn(fmt::format("Only the first {} files of {} were looked at.", max_entries_seen, folder.string()));
    }
    std::ranges::sort(files);
    return files;
  }

  void read(const fs::path& path, const std::string& name) {
    if (is_full()) return;
    std::string text;
    try {
      text = read_file(path, max_bytes_in_file);
    } catch (const Error& error) {
      warn(error.message);
      return;
    }
    if (text.starts_with("\uFEFF")) text.erase(0, 3);
    for (Passage& passage : genre_ == Genre::Sql ? queries_of(text) : sections_of(text)) {
      passage.file = name;
      passage.is_cut = passage.text.size() > max_passage_bytes;
      if (passage.is_cut) passage.text.resize(max_passage_bytes);
      collection.passages.push_back(std::move(passage));
    }
    bytes_ += text.size();
    if (is_full()) {
      warn(fmt::format("Files after {} are not searched: {} MiB or {} passages are the most.", name,
                       max_bytes_in_all >> 20, max_passages));
    }
  }

  bool is_full() const { return bytes_ > max_bytes_in_all || collection.passages.size() > max_passages; }

  Genre genre_;
  std::size_t bytes_ = 0;
};

}  // namespace

Collection collect(std::span<const std::string> paths, Genre genre) {
  Collector collector(genre);
  for (const std::string& path : paths) collector.add(path);
  return std::move(collector.collection);
}

}  // namespace steelyard::knowledge
