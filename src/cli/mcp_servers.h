// What the commands on the outside servers of .mcp.json share.
#pragma once

#include <string>

#include "agent/config.h"
#include "cli/command_line.h"

namespace steelyard::cli {

struct ServerFlags {
  /// Adds NAME and --config to `command`.
  void declare(Command command, bool needs_name);

  agent::Config agent_config() const { return agent::Config(config.ends_with(".json") ? "" : config); }
  std::string file() const { return config.ends_with(".json") ? config : agent_config().servers_file(); }
  [[noreturn]] void refuse_name() const;

  std::string config;
  std::string name;
};

/// Adds `add` and `remove` to the command `mcp`.
void declare_server_edits(Command mcp, CommandLine& line);

}  // namespace steelyard::cli
