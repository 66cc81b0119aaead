// The Model Context Protocol in every revision, apart from any transport.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "service/operation.h"

namespace steelyard::mcp {

/// Newest first. All but the first begin with `initialize`.
inline constexpr std::array<std::string_view, 5> revisions = {"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26",
                                                              "2024-11-05"};

enum class Fault : std::int16_t {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  UnsupportedVersion = -32022,
};

Json error_response(Json id, Fault fault, std::string message, Json data = {});

/// What a transport knows about one message.
struct Exchange {
  const Caller& caller;
  Supervision supervision;
};

/// Keeps no state between messages, and is safe to share between threads.
class Server {
 public:
  /// Refuses an unknown toolset.
  Server(const Engine& engine, const std::vector<std::string>& toolsets, Bounds bounds);

  /// The response to a message or a batch; null where none is due.
  Json handle(const Json& message, const Exchange& exchange) const;
  /// Whether `handle` may have to wait for a warehouse.
  bool may_wait(const Json& message) const;

 private:
  Json handle_one(const Json& message, const Exchange& exchange) const;
  Json dispatch(std::string_view method, const Json& params, bool is_modern, const Exchange& exchange) const;
  Json initialize(const Json& params) const;
  Json discover() const;
  Json call_tool(const Json& params, const Exchange& exchange) const;
  const Operation* tool_named(std::string_view name) const;
  std::string instructions() const;

  const Engine& engine_;
  Bounds bounds_;
  std::vector<const Operation*> tools_;
  Json definitions_;
};

}  // namespace steelyard::mcp
