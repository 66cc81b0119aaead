#include "agent/skills/command.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "agent/paths.h"
#include "base/error.h"
#include "base/text.h"

namespace steelyard::skills {
namespace {

constexpr std::string_view shell_operators = "|&;<>`";

/// Appends what stands between the quote at the front of `rest` and its partner, and drops all of that from `rest`.
void take_quoted(std::string_view& rest, std::string& word) {
  const char quote = rest.front();
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == quote) {
      rest.remove_prefix(at + 1);
      return;
    }
    if (quote == '"' && rest[at] == '\\' && rest.substr(at + 1).find_first_of("\"\\$`") == 0) ++at;
    word += rest[at];
  }
  throw Error("invalid_command", fmt::format("The command has a {} that is never closed.", quote));
}

bool has_wildcard(std::string_view glob) {
  return glob.find_first_of("*?[") != std::string_view::npos;
}

/// `path` from the skill's folder, however a skill or a model spells that folder.
std::string_view from_skill_folder(std::string_view path, std::string_view folder = ".") {
  for (const std::string_view start : {folder, {"$SKILL_DIR"}, {"${SKILL_DIR}"}, {"${CLAUDE_SKILL_DIR}"}, {"."}}) {
    if (path.starts_with(start) && path.substr(start.size()).starts_with('/')) path.remove_prefix(start.size() + 1);
  }
  return path;
}

bool names_files(std::string_view glob) {
  return glob.find_first_of("./") != std::string_view::npos && !glob.contains("://") && !glob.starts_with('/') &&
         !glob.starts_with('-');
}

bool argument_matches(const std::string& glob, const std::string& word, const fs::path& folder) {
  if (!has_wildcard(glob) && !names_files(glob)) return word == glob;
  const std::string path(from_skill_folder(word, folder.native()));
  // `-cCODE#.py` ends as a script's name does.
  if (path.starts_with('-') != glob.starts_with('-') || std::ranges::contains(fs::path(path), "..")) return false;
  if (fnmatch(glob.c_str(), path.c_str(), glob.contains("**") || glob.contains("://") ? 0 : FNM_PATHNAME) != 0) {
    return false;
  }
  std::error_code ignored;
  return !names_files(glob) ||
         (fs::is_regular_file(folder / word, ignored) && lies_in(resolved(folder / word), folder));
}

bool program_matches(const std::string& glob, const std::string& word, const fs::path& folder) {
  const auto is_python = [](std::string_view name) { return name == "python" || name == "python3"; };
  if (!glob.contains('/')) return word == glob || (is_python(word) && is_python(glob));
  return word.contains('/') && argument_matches(std::string(from_skill_folder(glob)), word, folder);
}

}  // namespace

std::vector<std::string> command_words(std::string_view command) {
  if (command.contains('\0')) throw Error("invalid_command", "The command holds a zero byte.");
  std::vector<std::string> words;
  bool is_in_word = false;
  for (std::string_view rest = trim(command); !rest.empty();) {
    const char next = rest.front();
    if (next == ' ' || next == '\t' || rest.starts_with("\\\n")) {
      is_in_word = false;
      rest.remove_prefix(next == '\\' ? 2 : 1);
      continue;
    }
    if (shell_operators.contains(next) || next == '\n') {
      throw Error("invalid_command",
                  fmt::format("A command runs with no shell, so {} has no meaning in it.",
                              next == '\n' ? "a line break" : fmt::format("'{}'", next)),
                  "Run one command at a time, and put quotes around an argument that holds such a character.");
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (next == '\'' || next == '"') {
      take_quoted(rest, words.back());
      continue;
    }
    if (next == '\\' && rest.size() > 1) rest.remove_prefix(1);
    words.back() += rest.front();
    rest.remove_prefix(1);
  }
  if (words.empty()) throw Error("invalid_command", "The command is empty.");
  return words;
}

std::string command_text(std::span<const std::string> words) {
  std::vector<std::string> shown;
  for (const std::string& word : words) {
    if (!word.empty() && word.find_first_of(" \t\n\r'\"\\|&;<>`") == std::string::npos) {
      shown.push_back(word);
      continue;
    }
    std::string& quoted = shown.emplace_back("\"");
    for (const char c : word) quoted.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
    quoted += '"';
  }
  return join(shown, " ");
}

CommandRule::CommandRule(std::string_view entry, std::string_view words, bool takes_more) : takes_more_(takes_more) {
  if (words.ends_with(":*") || words.ends_with(" *")) {
    words.remove_suffix(2);
    takes_more_ = true;
  }
  for (const std::string_view word : split(words, " ")) {
    globs_.emplace_back(globs_.empty() ? word : from_skill_folder(word));
  }
  if (globs_.empty() || (has_wildcard(globs_[0]) && (!globs_[0].contains('/') || globs_[0].starts_with('/')))) {
    throw Error("invalid_skill", fmt::format("The command '{}' names no one program.", excerpt(entry)),
                "Write a program and a glob of its scripts, such as python:scripts/*.py.");
  }
}

CommandRule CommandRule::of_allowed_command(std::string_view entry) {
  std::string words(trim(entry));
  if (const std::size_t colon = words.find_first_of(": "); colon != std::string::npos) words[colon] = ' ';
  return {entry, words, true};
}

CommandRule CommandRule::of_allowed_tool(std::string_view entry) {
  return {entry, trim(entry), false};
}

bool CommandRule::admits(std::span<const std::string> words, const fs::path& skill_folder) const {
  if (words.size() < globs_.size() || (words.size() > globs_.size() && !takes_more_)) return false;
  const fs::path folder = resolved(skill_folder);
  for (std::size_t index = 1; index < globs_.size(); ++index) {
    if (!argument_matches(globs_[index], words[index], folder)) return false;
  }
  return program_matches(globs_[0], words[0], folder);
}

std::string CommandRule::text() const {
  const bool is_whole_program = globs_.size() == 1 && !globs_[0].contains('/');
  return join(globs_, " ") + (!takes_more_       ? ""
                              : is_whole_program ? " [any arguments, even code to run]"
                                                 : " [any arguments]");
}

}  // namespace steelyard::skills
