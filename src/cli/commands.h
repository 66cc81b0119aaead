// Carries out a command line. Each returns the exit status.
#pragma once

#include "cli/command_line.h"

namespace steelyard::cli {

int run_operation(const CommandLine& line);
int validate(const CommandLine& line);
int serve(const CommandLine& line);

/// 2 for bad usage, 130 after Ctrl-C, else 1.
int exit_status_of(std::string_view error_code);

}  // namespace steelyard::cli
