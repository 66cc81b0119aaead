#include "cli/clients/launch.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/ascii.h"
#include "base/files.h"
#include "base/text.h"
#include "engine/model_files.h"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace steelyard::cli {
namespace {

namespace fs = std::filesystem;

std::string own_path() {
#ifdef __APPLE__
  std::string path(PATH_MAX, '\0');
  std::uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return fs::canonical(path.c_str());
#else
  return fs::read_symlink("/proc/self/exe");
#endif
}

std::string connections_of_model(const EngineOptions& options) {
  return options.model.empty() ? "" : connections_beside(options.model);
}

/// The file that the server would not find by itself, from another folder.
std::string named_connections(const EngineOptions& options) {
  if (!options.connections.empty()) return options.connections;
  return connections_of_model(options).empty() ? options.fallback_connections : "";
}

std::vector<std::string> variables_read_by(const EngineOptions& options) {
  const std::string named = named_connections(options);
  const std::string file = named.empty() ? connections_of_model(options) : named;
  if (file.empty() || !options.database.empty()) return {};
  const std::string text = read_file(file);
  std::vector<std::string> names;
  for (std::size_t at = 0; (at = text.find("${", at)) != std::string::npos;) {
    const std::string_view rest = std::string_view(text).substr(at += 2);
    const std::string name(rest.begin(), std::ranges::find_if_not(rest, is_identifier_character));
    if (!name.empty()) add_once(names, name);
  }
  return names;
}

std::vector<std::string> command_for(const CommandLine& line, std::size_t max_chars) {
  std::vector<std::string> words = {own_path(), "serve", "--mcp-stdio"};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  const auto add_path = [&](const char* flag, const std::string& path) {
    if (!path.empty()) add(flag, fs::absolute(path).lexically_normal());
  };
  const auto add_number = [&](const char* flag, auto value, auto usual) {
    if (value != usual) add(flag, std::to_string(value));
  };
  const EngineOptions& engine = line.engine;
  add_path("--model", engine.model);
  add("--model-name", engine.model_name);
  add_path("--db", engine.database);
  if (engine.database.empty()) add_path("--connections", named_connections(engine));
  add("--datasource", engine.datasource);
  for (const std::string& path : engine.knowledge) add_path("--knowledge", path);
  if (line.serve.toolsets != std::vector<std::string>{"metrics"}) add("--tools", join(line.serve.toolsets, ","));
  if (!line.caller.empty()) add_path("--api-keys", line.serve.gate.keys_file);
  add("--as", line.caller);
  add_path("--audit-log", line.audit_log);
  add_number("--max-response-chars", max_chars, Bounds::for_agents().max_chars);
  add_number("--max-concurrent-executions", engine.max_concurrent_executions,
             EngineOptions().max_concurrent_executions);
  if (engine.execute_timeout) add("--execute-timeout-secs", std::to_string(engine.execute_timeout->count()));
  add_number("--cache-ttl-secs", engine.cache.lifetime.count(), 0);
  add_number("--cache-size-mb", engine.cache.max_bytes >> 20, CacheOptions().max_bytes >> 20);
  if (engine.trust_keys) words.emplace_back("--trust-keys");
  if (engine.disable_execute) words.emplace_back("--disable-execute");
  if (line.serve.no_reload) words.emplace_back("--no-reload");
  return words;
}

}  // namespace

ServerEntry entry_for(const CommandLine& line, std::size_t max_chars) {
  const std::size_t asked = line.serve.bounds.max_chars.value_or(SIZE_MAX);
  const bool is_usual = asked == Bounds::for_agents().max_chars;
  const std::size_t budget = is_usual && max_chars > 0 ? max_chars : asked;

  ServerEntry entry{.token_env = line.client.token_env,
                    .only_reads = !std::ranges::contains(line.serve.toolsets, "architect")};
  if (line.client.url.empty()) {
    if (line.engine.model.empty() && !std::ranges::contains(line.serve.toolsets, "database")) refuse_missing_model();
    entry.command = command_for(line, budget);
    entry.needed_variables = variables_read_by(line.engine);
    return entry;
  }
  // It is not shown, since the usual slip is to give the key itself.
  const bool is_name = entry.token_env == to_upper(entry.token_env) || std::getenv(entry.token_env.c_str());
  if (!is_name || !std::ranges::all_of(entry.token_env, is_identifier_character)) {
    throw Error("invalid_usage", "--token-env takes the name of an environment variable, such as METRICS_KEY.");
  }
  entry.url = mcp_url(line.client.url);
  if (budget != Bounds::for_agents().max_chars) entry.headers["X-Max-Response-Chars"] = std::to_string(budget);
  return entry;
}

}  // namespace steelyard::cli
