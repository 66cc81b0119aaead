// MCP over standard input and output, one message on each line.
#pragma once

#include "mcp/server.h"

namespace steelyard::mcp {

/// Returns at the end of the input, once every call that was read is answered. At most `max_workers` calls wait for a
/// warehouse at once; other calls never wait behind them.
void serve_stdio(const Server& server, const Caller& caller, int max_workers);

}  // namespace steelyard::mcp
