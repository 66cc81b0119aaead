// Carries out a command line. Each returns the exit status.
#pragma once

#include "cli/command_line.h"

namespace steelyard::cli {

int run_operation(const CommandLine& line);
int serve(const CommandLine& line);
int mcp_setup(const CommandLine& line);
int mcp_doctor(const CommandLine& line);
/// Adds `add`, `remove`, `list` and `call` to the command `mcp`.
void declare_outside_servers(Command mcp, CommandLine& line);

void declare_skill(Command program, CommandLine& line);
void declare_check(Command program, CommandLine& line);
void declare_completion(Command program, CommandLine& line);
void declare_diff(Command program, CommandLine& line);
void declare_import(Command program, CommandLine& line);
void declare_init(Command program, CommandLine& line);
void declare_schema(Command program, CommandLine& line);
void declare_validate(Command program, CommandLine& line);

/// For an engine that has the connections of a model which may be broken, or not yet written.
EngineOptions without_model(EngineOptions options);

/// Refuses all that `serve` would of the model, the connections and the caller, but serves nothing.
void rehearse_serving(const CommandLine& line);
/// "3 datasets, 2 relationships and 5 metrics".
std::string counts_of(std::size_t datasets, std::size_t relationships, std::size_t metrics);
std::string counts_of(const Model& model);

/// For a command that reads the warehouse outside any operation, which the log would silently lack.
void refuse_audit_log(const CommandLine& line, std::string_view command);

/// The person's own connections file, if there is one. A server never reads it: what it can reach is what it was given.
std::string personal_connections();

/// 2 for bad usage, 130 after Ctrl-C, else 1.
int exit_status_of(std::string_view error_code);

}  // namespace steelyard::cli
