// The entry by which a client reaches the server that a command line describes.
#pragma once

#include "cli/clients/client.h"
#include "cli/command_line.h"

namespace steelyard::cli {

/// The URL that the line gives, else a command that works from any folder. `max_chars` is the client's own, or 0.
ServerEntry entry_for(const CommandLine& line, std::size_t max_chars);

}  // namespace steelyard::cli
