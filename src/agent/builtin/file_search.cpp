// `glob` and `grep`.
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/regex.hpp>
#include <ranges>

#include "agent/builtin/files.h"
#include "base/arguments.h"
#include "base/text.h"

namespace steelyard::agent {
namespace {

constexpr std::size_t max_found_lines = 200;
constexpr std::size_t max_pattern_bytes = 1000;

/// A glob of paths: `*` stays within a name, and `**` is any number of folders.
class PathGlob {
 public:
  explicit PathGlob(std::string_view pattern) {
    for (const std::string_view part : split(pattern, "/")) {
      if (part != ".") parts_.emplace_back(part);
    }
  }

  bool matches(const fs::path& path) const { return reached_by(path).back(); }
  bool may_match_below(const fs::path& folder) const {
    return std::ranges::contains(reached_by(folder) | std::views::take(parts_.size()), true);
  }

 private:
  /// For each number of parts, whether that many can match `path`. A hidden name matches only a part that has its dot.
  std::vector<char> reached_by(const fs::path& path) const {
    std::vector<char> reached(parts_.size() + 1);
    reached[0] = true;
    skip_empty_spans(reached);
    for (const fs::path& name : path) {
      std::vector<char> next(reached.size());
      for (std::size_t i = 0; i < parts_.size(); ++i) {
        const bool matches = reached[i] && fnmatch(parts_[i].c_str(), name.c_str(), FNM_PERIOD) == 0;
        if (matches) next[parts_[i] == "**" ? i : i + 1] = true;
      }
      reached = std::move(next);
      skip_empty_spans(reached);
    }
    return reached;
  }

  void skip_empty_spans(std::vector<char>& reached) const {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (reached[i] && parts_[i] == "**") reached[i + 1] = true;
    }
  }

  std::vector<std::string> parts_;
};

/// The lines of a result, up to its bounds.
class Findings {
 public:
  explicit Findings(std::size_t max_bytes) : room_(max_bytes - more.size()) {}

  bool is_full() const { return is_full_; }
  void add(std::string_view line) {
    is_full_ = is_full_ || ++count_ > max_found_lines || text_.size() + line.size() >= room_;
    if (!is_full_) text_.append(line).append("\n");
  }
  std::string text() const { return is_full_ ? text_ + std::string(more) : text_.empty() ? "Nothing matches." : text_; }

 private:
  static constexpr std::string_view more = "[There is more. Narrow the search.]";

  std::size_t room_;
  std::size_t count_ = 0;
  bool is_full_ = false;
  std::string text_;
};

/// Visits what matches, in order of name. It follows no link, and passes over secrets.
struct Walk {
  const Workspace& workspace;
  const PathGlob& glob;
  const Findings& findings;
  const std::stop_token& cancellation;
  std::function<void(const fs::directory_entry&)> visit;

  void through(const fs::path& folder, const fs::path& from_start = {}) const {
    std::error_code ignored;
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, ignored), {});
    std::ranges::sort(entries);
    for (const fs::directory_entry& entry : entries) {
      Interruption{cancellation}.check();
      if (findings.is_full()) return;
      const fs::path relative = from_start / entry.path().filename();
      const bool matches = glob.matches(relative);
      const bool leads_on = entry.is_directory(ignored) && glob.may_match_below(relative);
      if ((!matches && !leads_on) || entry.is_symlink(ignored)) continue;
      if (workspace.guard_of(entry.path()) == Guard::Secret) continue;
      if (matches) visit(entry);
      if (leads_on) through(entry.path(), relative);
    }
  }
};

const std::string& pattern_in(const Json& arguments) {
  const std::string& pattern = required_text(arguments, "pattern");
  if (pattern.size() <= max_pattern_bytes) return pattern;
  throw Error("invalid_arguments", fmt::format("`pattern` is over {} bytes long.", max_pattern_bytes));
}

fs::path start_in(const Json& arguments, const Workspace& workspace) {
  const std::string_view written = text_argument(arguments["path"], "path");
  fs::path start = workspace.to_read(written);
  if (std::error_code ignored; fs::exists(start, ignored)) return start;
  throw Error("unreadable_file", fmt::format("{} does not exist.", excerpt(written)));
}

void grep_file(const fs::path& file, const boost::regex& pattern, const Walk& walk, Findings& findings) {
  const std::string text = text_of_file(file, walk.workspace);
  std::size_t number = 0;
  for (const auto piece : std::views::split(text, '\n')) {
    std::string_view line(piece);
    if (line.ends_with('\r')) line.remove_suffix(1);
    ++number;
    if (findings.is_full() || walk.cancellation.stop_requested()) return;
    if (!boost::regex_search(line.begin(), line.end(), pattern)) continue;
    findings.add(fmt::format("{}:{}: {}", walk.workspace.name_of(file), number, excerpt(line, 300)));
  }
}

}  // namespace

std::string glob_files(const Json& arguments, const Workspace& workspace, std::size_t max_bytes,
                       const std::stop_token& cancellation) {
  check_keys(arguments, "pattern path", "invalid_arguments");
  const PathGlob glob(pattern_in(arguments));
  Findings findings(max_bytes);
  const auto list = [&](const fs::directory_entry& entry) {
    std::error_code ignored;
    findings.add(workspace.name_of(entry.path()) + (entry.is_directory(ignored) ? "/" : ""));
  };
  Walk{workspace, glob, findings, cancellation, list}.through(start_in(arguments, workspace));
  return findings.text();
}

std::string grep_files(const Json& arguments, const Workspace& workspace, std::size_t max_bytes,
                       const std::stop_token& cancellation) try {
  check_keys(arguments, "pattern path include case_sensitive", "invalid_arguments");
  const bool ignores_case = arguments["case_sensitive"] == Json(false);
  const boost::regex pattern(pattern_in(arguments), ignores_case ? boost::regex::icase : boost::regex::normal);
  const PathGlob glob(fmt::format("**/{}", text_argument(arguments["include"], "include")));
  const fs::path start = start_in(arguments, workspace);

  Findings findings(max_bytes);
  std::size_t skipped = 0;
  Walk walk{workspace, glob, findings, cancellation};
  walk.visit = [&](const fs::directory_entry& entry) {
    try {
      if (std::error_code ignored; !entry.is_directory(ignored)) grep_file(entry.path(), pattern, walk, findings);
    } catch (const Error&) {
      ++skipped;
    }
  };
  if (std::error_code ignored; fs::is_directory(start, ignored)) {
    walk.through(start);
  } else {
    grep_file(start, pattern, walk, findings);
  }
  Interruption{cancellation}.check();
  if (skipped == 0 || findings.is_full()) return findings.text();
  return fmt::format("{}\n[Files not searched, as they are large or not text: {}.]", trim(findings.text()), skipped);
} catch (const std::runtime_error& fault) {
  // Boost refuses a pattern that is malformed, and gives up on one that would take too long.
  throw Error("invalid_arguments", fmt::format("Can't search for that pattern. {}", excerpt(fault.what(), 200)));
}

}  // namespace steelyard::agent
