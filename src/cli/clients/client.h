// The agent programs that `mcp setup` and `mcp doctor` know, and how each is told of a server.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace steelyard::cli {

/// How a client reaches a server: by a command or by a URL.
struct ServerEntry {
  std::vector<std::string> command;
  /// The variables of the person's environment that the command reads.
  std::vector<std::string> needed_variables;
  /// Those that the configuration sets for it.
  std::map<std::string, std::string> variables;
  std::string url;
  std::string token_env;
  std::map<std::string, std::string> headers;
  /// Whether its tools can be called with nobody's approval.
  bool only_reads = true;
};

struct Client {
  enum class Form : std::uint8_t { CommandAndArgs, CommandList, Toml };

  std::string_view name;
  /// From the present folder, or from `~`.
  std::string_view config;
  std::string_view servers_key;
  Form form = Form::CommandAndArgs;
  /// The `type` of each kind of entry. Empty where none is written.
  std::string_view local_type;
  std::string_view remote_type;
  /// What comes before the name of an environment variable, which `}` follows. Empty where it has no such thing.
  std::string_view variable_opening;
  /// Where it reads a project's rules; empty where it reads none.
  std::string_view rules_file = "AGENTS.md";
  /// The longest response that it passes on whole; 0 where our default is short enough.
  std::size_t max_response_chars = 0;
  /// What a person does next.
  std::string_view next_step;

  /// `chosen`, else the usual file, as an absolute path.
  std::string config_path(const std::string& chosen) const;
  /// `text` with the entry set. Whatever else it holds stays, in that entry too.
  std::string with_entry(std::string text, const std::string& server, const ServerEntry& entry) const;
  /// With its variables read. Refuses with `not_configured` or `missing_env`.
  ServerEntry entry_in(std::string_view text, const std::string& server) const;
};

/// Refuses with `invalid_usage`.
const Client& client_named(std::string_view name);

/// Refuses, as `invalid_usage`, one that could not be a part of a tool's name.
void check_server_name(std::string_view name);

/// With /mcp added where it has no path. Refuses one that is not HTTP, or that holds a password.
std::string mcp_url(std::string url);

/// Refuses with `missing_env`.
std::string required_variable(const std::string& name);

}  // namespace steelyard::cli
