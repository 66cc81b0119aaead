#include "agent/builtin/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/arguments.h"
#include "base/document.h"
#include "base/files.h"
#include "base/replace_file.h"
#include "base/text.h"

namespace steelyard::agent {
namespace {

constexpr std::size_t max_text_file_bytes = std::size_t{16} << 20;
constexpr std::size_t max_shown_lines = 20;

std::string read_lines(const Json& arguments, const Workspace& workspace, std::size_t max_bytes) {
  check_keys(arguments, "path offset limit", "invalid_arguments");
  const std::string text = text_of_file(workspace.to_read(required_text(arguments, "path")), workspace);
  const std::int64_t first = std::max<std::int64_t>(count_argument(arguments["offset"], "offset").value_or(1), 1);
  const std::int64_t limit = count_argument(arguments["limit"], "limit", 1).value_or(INT64_MAX);
  constexpr std::size_t note_bytes = 100;
  std::string shown;
  std::int64_t number = 1;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end, ++number) {
    end = std::min(text.find('\n', start), text.size() - 1) + 1;
    if (number < first) continue;
    if (number - first == limit || (!shown.empty() && shown.size() + end - start + note_bytes > max_bytes)) {
      return shown + fmt::format("[The file goes on. Read on with offset {}.]", number);
    }
    shown.append(text, start, end - start);
  }
  return shown.empty() ? fmt::format("[The file has {} lines.]", number - 1) : shown;
}

/// A file as a call would leave it.
struct Rewrite {
  fs::path file;
  std::string content;
  Intent intent;
};

void preview(std::vector<std::string>& details, std::string_view mark, std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::size_t count = 0;
  for (const auto line : std::views::split(text, '\n')) {
    if (++count > max_shown_lines) continue;
    const std::string_view whole(line);
    details.push_back(fmt::format("{} {}", mark, whole.size() > 200 ? excerpt(whole, 200) : std::string(whole)));
  }
  if (count > max_shown_lines) {
    details.push_back(fmt::format("{} ... and {} more lines", mark, count - max_shown_lines));
  }
}

Rewrite plan_write(const Json& arguments, const Workspace& workspace) {
  check_keys(arguments, "path content", "invalid_arguments");
  Rewrite rewrite{workspace.to_write(required_text(arguments, "path")), required_text(arguments, "content")};
  const std::string name = workspace.name_of(rewrite.file);
  std::error_code ignored;
  const bool exists = fs::exists(rewrite.file, ignored);
  if (exists && !fs::is_regular_file(rewrite.file, ignored)) {
    throw Error("write_failed", fmt::format("{} is not a file.", excerpt(name)), "Name a file in it.");
  }
  rewrite.intent.summary = fmt::format("{} {} ({} bytes)", exists ? "Replace" : "Create", name, rewrite.content.size());
  preview(rewrite.intent.details, "+", rewrite.content);
  return rewrite;
}

std::string with_returns(std::string_view text) {
  return std::views::split(text, '\n') | std::views::join_with(std::string_view("\r\n")) |
         std::ranges::to<std::string>();
}

Rewrite plan_edit(const Json& arguments, const Workspace& workspace) {
  check_keys(arguments, "path old_string new_string", "invalid_arguments");
  Rewrite rewrite{workspace.to_write(required_text(arguments, "path"))};
  std::string old_text = required_text(arguments, "old_string");
  std::string new_text = required_text(arguments, "new_string");
  const std::string name = workspace.name_of(rewrite.file);
  rewrite.intent.summary = "Edit " + name;
  preview(rewrite.intent.details, "-", old_text);
  preview(rewrite.intent.details, "+", new_text);

  std::string& content = rewrite.content = text_of_file(rewrite.file, workspace);
  // A model writes plain line ends, whatever the file has.
  if (content.contains("\r\n") && !(old_text + new_text).contains('\r') && content.contains(with_returns(old_text))) {
    old_text = with_returns(old_text);
    new_text = with_returns(new_text);
  }
  const std::size_t at = content.find(old_text);
  if (at == std::string::npos) {
    throw Error("invalid_arguments", fmt::format("`old_string` is not in {}.", excerpt(name)),
                "Read the file, and copy the text exactly.");
  }
  if (content.find(old_text, at + 1) != std::string::npos) {
    throw Error("invalid_arguments", fmt::format("`old_string` is in {} more than once.", excerpt(name)),
                "Give more of the text around it.");
  }
  content.replace(at, old_text.size(), new_text);
  return rewrite;
}

Tool file_tool(std::string name, std::string description, std::string_view schema) {
  return {.name = std::move(name),
          .category = "filesystem_tools",
          .description = std::move(description),
          .schema = parse_json(schema)};
}

Tool reading(Tool tool, std::function<std::string(const Json&, const std::stop_token&)> read) {
  tool.is_read_only = true;
  tool.run = [read = std::move(read)](const Json& arguments, const std::stop_token& cancellation) {
    return ToolResult{read(arguments, cancellation)};
  };
  return tool;
}

/// The plan is made again once the person has answered, since files may have changed by then.
Tool writing(Tool tool, const Workspace& workspace, Rewrite (*plan)(const Json&, const Workspace&)) {
  tool.describe = [&workspace, plan](const Json& arguments) { return plan(arguments, workspace).intent; };
  tool.run = [&workspace, plan](const Json& arguments, const std::stop_token&) {
    const Rewrite rewrite = plan(arguments, workspace);
    replace_file(rewrite.file, rewrite.content);
    return ToolResult{fmt::format("Wrote {} ({} bytes).", workspace.name_of(rewrite.file), rewrite.content.size())};
  };
  return tool;
}

}  // namespace

const std::string& required_text(const Json& arguments, std::string_view key) {
  if (!arguments[key].is_string()) throw Error("invalid_arguments", fmt::format("The call needs `{}`, a string.", key));
  return arguments[key].text();
}

std::string text_of_file(const fs::path& file, const Workspace& workspace) {
  const auto unreadable = [&](std::string_view predicate, std::string hint = {}) {
    return Error("unreadable_file", fmt::format("{} {}.", excerpt(workspace.name_of(file)), predicate),
                 std::move(hint));
  };
  std::error_code ignored;
  if (!fs::exists(file, ignored)) throw unreadable("does not exist", "Find files with glob.");
  // Opening a pipe would wait for ever.
  if (!fs::is_regular_file(file, ignored)) throw unreadable("is not a file", "List a folder with glob.");
  if (fs::file_size(file, ignored) > max_text_file_bytes) {
    throw unreadable(fmt::format("is larger than {} MiB", max_text_file_bytes >> 20));
  }
  std::string text = read_file(file, max_text_file_bytes);
  if (text.contains('\0')) throw unreadable("is not text");
  return text;
}

std::vector<Tool> file_tools(const Workspace& workspace, std::size_t max_bytes) {
  return {
      reading(file_tool("read_file", "Read a text file of the workspace.",
                        R"({"type":"object","required":["path"],"properties":{"path":{"type":"string"},
                            "offset":{"type":"integer","description":"The first line, from 1"},
                            "limit":{"type":"integer","description":"How many lines"}}})"),
              [&workspace, max_bytes](const Json& arguments, const std::stop_token&) {
                return read_lines(arguments, workspace, max_bytes);
              }),
      writing(file_tool("write_file", "Create or replace a file of the workspace, and its folders.",
                        R"({"type":"object","required":["path","content"],
                            "properties":{"path":{"type":"string"},"content":{"type":"string"}}})"),
              workspace, plan_write),
      writing(file_tool("edit_file", "Replace text that occurs just once in a file.",
                        R"({"type":"object","required":["path","old_string","new_string"],"properties":{
                            "path":{"type":"string"},"old_string":{"type":"string"},"new_string":{"type":"string"}}})"),
              workspace, plan_edit),
      reading(file_tool("glob", "List the workspace's files that match a pattern.",
                        R"({"type":"object","required":["pattern"],"properties":{
                            "pattern":{"type":"string","description":"Such as **/*.sql or reports/*"},
                            "path":{"type":"string","description":"The folder to start from"}}})"),
              [&workspace, max_bytes](const Json& arguments, const std::stop_token& cancellation) {
                return glob_files(arguments, workspace, max_bytes, cancellation);
              }),
      reading(file_tool("grep", "Find the lines of the workspace's files that match a regular expression.",
                        R"({"type":"object","required":["pattern"],"properties":{"pattern":{"type":"string"},
                            "path":{"type":"string","description":"A folder or a file"},
                            "include":{"type":"string","description":"Such as *.sql"},
                            "case_sensitive":{"type":"boolean","description":"True by default"}}})"),
              [&workspace, max_bytes](const Json& arguments, const std::stop_token& cancellation) {
                return grep_files(arguments, workspace, max_bytes, cancellation);
              }),
  };
}

}  // namespace steelyard::agent
