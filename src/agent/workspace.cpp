#include "agent/workspace.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "base/document.h"
#include "base/files.h"
#include "base/text.h"
#include "base/variables.h"
#include "engine/model_files.h"
#include "warehouse/uri.h"

namespace steelyard::agent {
namespace {

constexpr std::size_t max_workspace_files = 200'000;
constexpr std::size_t max_settings_bytes = std::size_t{1} << 20;

/// Globs of the names of files and folders, at any depth, in lower case.
const std::vector<std::string> secret_names = {"agent.yml*",    "agent.yaml*", ".mcp.json*", "connections.y*ml*",
                                               "profiles.y*ml", ".env",        ".env.*",     ".envrc",
                                               ".netrc",        ".pgpass",     ".my.cnf",    ".pypirc",
                                               ".npmrc",        "*.pem",       "*.key",      "*.p8",
                                               "*.p12",         "*.pfx",       "id_rsa*",    "id_ecdsa*",
                                               "id_ed25519*",   ".ssh",        ".aws",       ".gnupg",
                                               ".azure",        ".kube",       ".docker",    ".databrickscfg",
                                               ".snowflake",    ".dbt",        ".git",       ".git-credentials"};
const std::vector<std::string> unwritable_names = {"skill.md"};

/// The settings of a connection that name a file with a key in it.
constexpr std::array<std::string_view, 3> key_file_settings = {"private_key_file", "credentials_path", "sslkey"};

/// Null for a file that is not a small one of YAML or JSON.
Json document_in(const fs::path& file) {
  try {
    std::vector<Json> documents = parse_yaml_or_json(read_file(file, max_settings_bytes));
    return documents.empty() ? Json() : std::move(documents[0]);
  } catch (const Error&) {
    return {};
  }
}

/// Whether it is, under another name, a file of connections, of servers or of keys.
bool holds_secrets(const fs::path& file) {
  const std::string extension = to_lower(file.extension().string());
  if (extension != ".yml" && extension != ".yaml" && extension != ".json") return false;
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return false;
  const Json document = document_in(file);
  return document["datasources"].is_object() || document["agent"].is_object() || document.find("mcpServers") ||
         document.find("private_key") || (document["models"].is_object() && document.find("target")) ||
         std::ranges::any_of(document["keys"].items(), [](const Json& key) { return key.find("key"); });
}

/// Gives `visit` each setting at any depth, with its variables read.
void visit_settings(const Json& value,
                    const std::function<void(std::string_view key, const std::string& text)>& visit) {
  for (const Json::Member& member : value.members()) {
    visit_settings(member.value, visit);
    try {
      if (member.value.is_string()) visit(member.key, with_variables(member.value, "").text());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): with its variable unset, it names no file.
    }
  }
}

}  // namespace

Workspace::Workspace(const Config& config, const Node& node, const EngineOptions& engine,
                     const std::vector<std::string>& secret_files)
    : root_(resolved(node.workspace)) {
  for (const char* name : {"agent.yml", "conf/agent.yml", ".mcp.json"}) guard(name, Guard::Secret);
  guard(config.servers_file(), Guard::Secret);
  guard(personal_state_folder(), Guard::Secret);
  guard(personal_config_folder(), Guard::Unwritable);
  guard(personal_config_folder() + "/agent.yml", Guard::Secret);
  guard(personal_config_folder() + "/.mcp.json", Guard::Secret);
  guard("~/.datus/conf", Guard::Secret);
  for (const std::string& folder : config.skill_folders()) {
    guard(folder, Guard::Unwritable);
    // A skill may be a link to a folder elsewhere.
    for (std::error_code ignored; const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.is_symlink(ignored)) guard(entry.path(), Guard::Unwritable);
    }
  }
  for (const std::string& file : secret_files) guard(file, Guard::Secret);
  // A script of SQL runs, with no limits, at the next start.
  if (engine.database.ends_with(".sql")) guard(engine.database, Guard::Unwritable);
  for (const std::string& file : {config.path(), engine.connections, personal_config_folder() + "/connections.yaml",
                                  engine.model.empty() ? "" : connections_beside(engine.model)}) {
    guard_connections(file);
  }
}

void Workspace::guard(const std::string& path, Guard guard) {
  if (path.empty()) return;
  known_.emplace_back(resolved(path_from("", path)), guard);
}

void Workspace::guard_connections(const std::string& file) {
  if (file.empty()) return;
  guard(file, Guard::Secret);
  const fs::path folder = fs::absolute(file).parent_path();
  visit_settings(document_in(file), [&](std::string_view key, const std::string& text) {
    if (!text.empty() && std::ranges::contains(key_file_settings, key)) guard(path_from(folder, text), Guard::Secret);
    if ((key == "uri" || key == "path") && text.ends_with(".sql")) {
      guard(path_from(folder, uri_scheme(text).empty() ? text : uri_settings(text)["path"].text()), Guard::Unwritable);
    }
  });
}

Guard Workspace::guard_of(const fs::path& path) const {
  Guard strictest = Guard::None;
  for (const GuardedPath& known : known_) {
    if (lies_in(path, known.path)) strictest = std::max(strictest, known.guard);
  }
  for (const fs::path& part : lies_in(path, root_) ? path.lexically_relative(root_) : path) {
    const std::string name = to_lower(part.string());
    if (matches_any(secret_names, name)) return Guard::Secret;
    if (matches_any(unwritable_names, name)) strictest = std::max(strictest, Guard::Unwritable);
  }
  return holds_secrets(path) ? Guard::Secret : strictest;
}

fs::path Workspace::inside(std::string_view path) const {
  if (path.contains('\0')) throw Error("path_forbidden", "A path can't hold a NUL character.");
  // Once `..` is gone, every link that is left can be followed, but for a loop or one whose target is missing.
  const fs::path real = resolved((root_ / path).lexically_normal());
  bool has_broken_link = false;
  for (fs::path step = real; lies_in(step, root_) && step != root_; step = step.parent_path()) {
    std::error_code ignored;
    has_broken_link |= fs::is_symlink(step, ignored);
  }
  if (!lies_in(real, root_) || has_broken_link) {
    throw Error("path_forbidden", fmt::format("{} leads outside the workspace.", excerpt(path)),
                "Use a path from the workspace's top, such as reports/summary.md.");
  }
  return real;
}

fs::path Workspace::to_read(std::string_view path) const {
  fs::path real = inside(path);
  if (guard_of(real) == Guard::Secret) {
    throw Error("path_forbidden",
                fmt::format("{} may hold connections or keys, so no tool can use it.", excerpt(path)));
  }
  return real;
}

fs::path Workspace::to_write(std::string_view path) const {
  fs::path real = to_read(path);
  if (guard_of(real) == Guard::Unwritable) {
    throw Error("path_forbidden",
                fmt::format("{} is part of the agent's own set-up, so no tool can write it.", excerpt(path)),
                "Show the change, for the user to make.");
  }
  return real;
}

std::vector<GuardedPath> Workspace::guarded_paths() const {
  std::vector<GuardedPath> paths = known_;
  std::size_t seen = 0;
  std::error_code ignored;
  fs::recursive_directory_iterator walk(root_, fs::directory_options::skip_permission_denied, ignored);
  for (; walk != fs::end(walk); walk.increment(ignored)) {
    if (++seen > max_workspace_files) {
      throw Error("workspace_too_large", fmt::format("{} holds over {} files.", root_.string(), max_workspace_files),
                  "Set `workspace_root` in agent.yml to a smaller folder.");
    }
    if (walk->is_symlink(ignored)) continue;
    const Guard guard = guard_of(walk->path());
    if (guard == Guard::None) continue;
    if (guard == Guard::Secret) walk.disable_recursion_pending();
    const auto covers = [&](const GuardedPath& other) {
      return other.guard >= guard && lies_in(walk->path(), other.path);
    };
    if (std::ranges::none_of(paths, covers)) paths.emplace_back(walk->path(), guard);
  }
  return paths;
}

}  // namespace steelyard::agent
