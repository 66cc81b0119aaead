// What the command line says. Commands and their flags come from the operation table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "service/operation.h"

namespace steelyard::cli {

enum class Format : std::uint8_t { Text, Json, Csv, Jsonl, Parquet };

/// The flags that make up a query, as they were typed.
struct QueryFlags {
  std::string whole;
  std::vector<std::string> metrics;
  std::vector<std::string> group_by;
  std::vector<std::string> where;
  std::vector<std::string> context_filter;
  std::vector<std::string> order;
  std::vector<std::string> via;
  std::vector<std::string> segments;
  std::vector<std::string> params;
  /// Members of the query and of its time range that one flag each sets.
  Json members;
  Json time_range;
};

struct ServeFlags {
  bool mcp_stdio = false;
  std::vector<std::string> toolsets = {"metrics"};
  Bounds bounds = Bounds::for_agents();
};

struct CommandLine {
  enum class Command : std::uint8_t { Operation, Validate, Serve };

  Command command = Command::Serve;
  const Operation* operation = nullptr;
  /// The operation's own arguments, apart from a query.
  Json arguments = Json::object();
  QueryFlags query;
  ServeFlags serve;
  EngineOptions engine;
  Format format = Format::Text;
};

/// Nothing where it only printed help or the version. Refuses with `invalid_usage`.
std::optional<CommandLine> parse_command_line(int argc, char** argv);

}  // namespace steelyard::cli
