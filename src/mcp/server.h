// An MCP server in every revision, apart from any transport.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "mcp/protocol.h"
#include "service/ledger.h"

namespace steelyard::mcp {

/// Less would not hold an error with its candidates.
inline constexpr std::int64_t min_response_chars = 2'000;

/// What a transport knows about one message.
struct Exchange {
  std::shared_ptr<const Caller> caller;
  Arrival arrival;
  std::stop_token cancellation;
  /// The client's own bound on a response. It can only lower the server's.
  std::size_t max_chars = SIZE_MAX;
};

/// It is text and not a tree, since a tool's result is text within it, and is all that most responses hold.
struct Response {
  /// One line of JSON; empty where none is due.
  std::string text;
  /// Where a lone message was rejected.
  std::optional<Fault> fault;
};

/// Refuses a name that no operation has as its toolset.
void check_toolsets(const std::vector<std::string>& toolsets);

/// Keeps no state between messages, and is safe to share between threads.
class Server {
 public:
  Server(const Engine& engine, Ledger& ledger, const std::vector<std::string>& toolsets, Bounds bounds);

  /// Takes a message or a batch.
  Response handle(const Json& message, const Exchange& exchange) const;
  /// Whether `handle` may have to wait for a warehouse.
  bool may_wait(const Json& message) const;

 private:
  Response handle_one(const Json& message, const Exchange& exchange) const;
  /// A JSON object.
  std::string result_of(std::string_view method, const Json& params, bool modern, const Exchange& exchange) const;
  Json initialize(const Json& params) const;
  Json discover() const;
  std::string call_tool(const Json& params, const Exchange& exchange) const;
  Json definitions_for(const Caller& caller) const;
  const Operation* tool_named(std::string_view name) const;
  std::string instructions() const;

  const Engine& engine_;
  Ledger& ledger_;
  Bounds bounds_;
  std::vector<const Operation*> tools_;
  Json definitions_;
};

}  // namespace steelyard::mcp
