// The `mcp setup` command.
#include <fmt/format.h>

#include <filesystem>

#include "base/files.h"
#include "base/replace_file.h"
#include "base/text.h"
#include "cli/clients/launch.h"
#include "cli/clients/rules.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "mcp/server.h"

namespace steelyard::cli {
namespace {

namespace fs = std::filesystem;

struct Change {
  /// `edit` is tried on the file's text, and on none for the preview: the file may hold other servers' secrets.
  Change(std::string file, const std::function<std::string(std::string)>& edit) : path(std::move(file)) {
    const std::string before = fs::exists(path) ? read_file(path) : "";
    preview = edit("");
    try {
      after = edit(before);
    } catch (const Error& error) {
      throw error.in_file(path, error.code);
    }
    is_needed = after != before;
  }

  std::string path;
  std::string preview;
  std::string after;
  bool is_needed = false;
};

std::vector<Change> changes_for(const CommandLine& line, const Client& client) {
  const ClientFlags& flags = line.client;
  const ServerEntry entry = entry_for(line, client.max_response_chars);
  std::vector<Change> changes;
  changes.emplace_back(client.config_path(flags.config),
                       [&](std::string text) { return client.with_entry(std::move(text), flags.name, entry); });
  if (!flags.rules) return changes;
  if (client.rules_file.empty()) {
    throw Error("invalid_usage", fmt::format("{} reads no file of rules.", client.name),
                "Leave --rules out: the server sends its instructions itself.");
  }
  changes.emplace_back(fs::absolute(client.rules_file),
                       [&](std::string text) { return with_rules(std::move(text), flags.name, line.serve.toolsets); });
  return changes;
}

void show_json(const std::vector<Change>& changes, bool is_installed) {
  Json files;
  for (const Change& change : changes) {
    files.push(Json::object({{"path", change.path}, {"changed", change.is_needed}, {"content", change.preview}}));
  }
  fmt::println("{}", Json::object({{"installed", is_installed}, {"files", files}}).dump());
}

void show_text(const std::vector<Change>& changes, bool is_installed) {
  for (const Change& change : changes) {
    const std::string_view verb = !change.is_needed ? "Up to date:" : is_installed ? "Wrote" : "Would add to";
    fmt::println("{} {}", styled(verb, Style::Bold, stdout), change.path);
    if (!is_installed) fmt::println("\n{}", change.preview);
  }
}

}  // namespace

int mcp_setup(const CommandLine& line) {
  const ClientFlags& flags = line.client;
  const Client& client = client_named(flags.client);
  check_server_name(flags.name);
  mcp::check_toolsets(line.serve.toolsets);
  if (flags.url.empty()) rehearse_serving(line);

  const std::vector<Change> changes = changes_for(line, client);
  const bool installs = flags.install && flags.yes;
  for (const Change& change : changes) {
    if (installs && change.is_needed) replace_file(change.path, change.after);
  }
  if (line.format == Format::Json) {
    show_json(changes, installs);
    return 0;
  }
  show_text(changes, installs);
  fmt::println("{}", installs ? client.next_step : "Nothing is written without --install --yes.");
  return 0;
}

}  // namespace steelyard::cli
