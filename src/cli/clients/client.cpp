#include "cli/clients/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/arguments.h"
#include "base/ascii.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "base/variables.h"
#include "cli/clients/json_text.h"
#include "cli/clients/toml_text.h"
#include "warehouse/uri.h"

namespace steelyard::cli {
namespace {

namespace fs = std::filesystem;

#ifdef __APPLE__
constexpr std::string_view desktop_config = "~/Library/Application Support/Claude/claude_desktop_config.json";
#else
constexpr std::string_view desktop_config = "~/.config/Claude/claude_desktop_config.json";
#endif

constexpr auto clients = std::to_array<Client>({
    {.name = "claude-code",
     .config = ".mcp.json",
     .servers_key = "mcpServers",
     .local_type = "stdio",
     .remote_type = "http",
     .variable_opening = "${",
     .rules_file = "CLAUDE.md",
     .next_step = "Start `claude` in this folder, and approve the server when it asks."},
    {.name = "claude-desktop",
     .config = desktop_config,
     .servers_key = "mcpServers",
     .rules_file = "",
     .next_step = "Quit Claude Desktop, and start it again."},
    {.name = "codex",
     .config = "~/.codex/config.toml",
     .servers_key = "mcp_servers",
     .form = Client::Form::Toml,
     // It cuts the middle out of a result of 12 KB, counted after a second round of JSON escapes.
     .max_response_chars = 8'000,
     .next_step = "Start `codex`; /mcp lists the tools."},
    {.name = "cursor",
     .config = ".cursor/mcp.json",
     .servers_key = "mcpServers",
     .variable_opening = "${env:",
     .next_step = "Open this folder in Cursor, and turn the server on in its MCP settings."},
    {.name = "opencode",
     .config = "opencode.json",
     .servers_key = "mcp",
     .form = Client::Form::CommandList,
     .local_type = "local",
     .remote_type = "remote",
     .variable_opening = "{env:",
     .next_step = "Start `opencode` in this folder."},
    {.name = "vscode",
     .config = ".vscode/mcp.json",
     .servers_key = "servers",
     .local_type = "stdio",
     .remote_type = "http",
     .variable_opening = "${env:",
     .next_step = "Open this folder in VS Code, and run \"MCP: List Servers\"."},
});

Json unless_blank(Json value) {
  return value.is_blank() ? Json() : std::move(value);
}

/// What to set in the entry. Null removes what an earlier entry of the other kind left.
Json settings_for(const Client& client, const ServerEntry& entry) {
  const bool is_remote = !entry.url.empty();
  const bool is_toml = client.form == Client::Form::Toml;
  Json settings;
  if (!is_toml) settings.set("type", unless_blank(is_remote ? client.remote_type : client.local_type));
  if (is_remote || client.form == Client::Form::CommandList) {
    settings.set("command", unless_blank(entry.command)).set("args", {});
  } else {
    settings.set("command", entry.command[0]).set("args", std::vector(entry.command.begin() + 1, entry.command.end()));
  }
  settings.set("url", unless_blank(entry.url));

  Json headers;
  for (const auto& [name, value] : entry.headers) headers.set(name, value);
  if (!is_toml && !entry.token_env.empty()) {
    headers.set("Authorization", fmt::format("Bearer {}{}}}", client.variable_opening, entry.token_env));
  }
  if (!is_remote || !headers.is_null()) settings.set(is_toml ? "http_headers" : "headers", headers);
  if (!is_toml) return settings;

  // Codex passes on only the variables that are listed, and refuses an entry that has settings of both kinds.
  if (is_remote) settings.set("env", {}).set("cwd", {});
  if (is_remote || !entry.needed_variables.empty()) settings.set("env_vars", unless_blank(entry.needed_variables));
  return settings.set("bearer_token_env_var", unless_blank(entry.token_env))
      .set("default_tools_approval_mode", entry.only_reads ? "approve" : "auto");
}

/// `${NAME:-fallback}` is Claude Code's alone, but means nothing else to the others.
std::string expanded(std::string text, std::string_view opening) {
  for (std::size_t at = 0; !opening.empty() && (at = text.find(opening, at)) < text.size();) {
    const std::size_t end = text.find('}', at);
    if (end == std::string::npos) break;
    const std::string inner = text.substr(at + opening.size(), end - at - opening.size());
    const std::string name = inner.substr(0, inner.find(":-"));
    const bool falls_back = name != inner && !std::getenv(name.c_str());
    const std::string value = falls_back ? inner.substr(name.size() + 2) : required_variable(name);
    text.replace(at, end + 1 - at, value);
    at += value.size();
  }
  return text;
}

}  // namespace

std::string Client::config_path(const std::string& chosen) const {
  if (!chosen.empty()) return fs::absolute(chosen).lexically_normal();
  if (const char* own = std::getenv("CODEX_HOME"); name == "codex" && own && *own) {
    return fs::absolute(own) / "config.toml";
  }
  if (config.starts_with('~')) required_variable("HOME");
  const std::string usual = fs::absolute(with_home(std::string(config)));
  // OpenCode reads either.
  return name == "opencode" && fs::exists(usual + 'c') ? usual + 'c' : usual;
}

std::string Client::with_entry(std::string text, const std::string& server, const ServerEntry& entry) const {
  if (!entry.url.empty() && form != Form::Toml && variable_opening.empty()) {
    throw Error("invalid_usage", fmt::format("The configuration of {} holds only servers that it starts itself.", name),
                "Add the URL in its settings, under Connectors, or leave --url out.");
  }
  const Json settings = settings_for(*this, entry);
  if (form == Form::Toml) return with_toml_settings(std::move(text), {std::string(servers_key), server}, settings);
  // The key of one server must not be sent to another.
  if (read_json_text(text)[servers_key][server]["url"].text() != entry.url) {
    text = without_json_member(std::move(text), {{servers_key, server, "headers", "Authorization"}});
  }
  for (const auto& [key, value, line] : settings.members()) {
    const std::vector<std::string_view> path = {servers_key, server, key};
    if (value.is_null()) text = without_json_member(std::move(text), path);
    if (value.is_scalar() || value.is_array()) text = with_json_member(std::move(text), path, value);
    for (const Json::Member& part : value.members()) {
      text = with_json_member(std::move(text), {{servers_key, server, key, part.key}}, part.value);
    }
  }
  return text;
}

ServerEntry Client::entry_in(std::string_view text, const std::string& server) const {
  const Json settings = form == Form::Toml ? read_toml_table(text, {std::string(servers_key), server})
                                           : read_json_text(text)[servers_key][server];
  if (settings["command"].is_blank() && settings["url"].is_blank()) {
    throw Error("not_configured", fmt::format("No server is named '{}'.", server),
                fmt::format("Run `steelyard mcp setup --client {}`, or give the name with --name.", name));
  }
  if (settings["enabled"] == false) {
    throw Error("not_configured", fmt::format("The server '{}' is not enabled.", server));
  }

  const auto read = [&](const Json& value) { return expanded(value.text(), variable_opening); };
  ServerEntry entry{.url = read(settings["url"]), .token_env = settings["bearer_token_env_var"].text()};
  for (const char* key : {"command", "args"}) {
    for (const Json& word : one_or_many(settings[key])) entry.command.push_back(read(word));
  }
  for (const char* key : {"env", "environment"}) {
    for (const Json::Member& member : settings[key].members()) entry.variables[member.key] = read(member.value);
  }
  for (const char* key : {"headers", "http_headers"}) {
    for (const Json::Member& member : settings[key].members()) entry.headers[member.key] = read(member.value);
  }
  return entry;
}

const Client& client_named(std::string_view name) {
  Suggestions suggestions(name);
  for (const Client& client : clients) {
    if (client.name == name) return client;
    suggestions.offer(client.name);
  }
  throw suggestions.attach_to({"invalid_usage", fmt::format("No client is named '{}'.", excerpt(name))});
}

void check_server_name(std::string_view name) {
  if (name.empty() || !std::ranges::all_of(name, is_slug_character)) {
    throw Error("invalid_usage",
                "A server's name takes letters, digits, - and _, since it becomes a part of each tool's name.");
  }
}

std::string mcp_url(std::string url) {
  const bool is_http = url.starts_with("http://") || url.starts_with("https://");
  const Json parts = is_http ? uri_settings(url) : Json();
  if (!parts.find("host") || parts.find("username") || parts.find("password")) {
    throw Error("invalid_usage", "A server's URL is like https://HOST/mcp, with no name or password in it.",
                "Name the variable that holds its key with --token-env.");
  }
  return parts.find("path") || url.contains('?') ? url : url.append(url.ends_with('/') ? "mcp" : "/mcp");
}

std::string required_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value && *value) return value;
  throw Error("missing_env", fmt::format("The environment variable {} is not set.", name),
              "Set it where the client is started.");
}

}  // namespace steelyard::cli
