// MCP over HTTP: the stateless POST /mcp, and the older event stream.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "http/gate.h"
#include "mcp/conversation.h"

namespace steelyard::http {

/// Safe to share between threads.
class McpRoutes {
 public:
  McpRoutes(const mcp::Server& server, Gate& gate) : server_(server), gate_(gate) {}

  Answer post(const Request& request, const Pass& pass, Arrival arrival) const;

  /// GET /sse, which tells the client where to post.
  Answer open_stream(const Request& request, const Pass& pass);
  /// POST /messages, which is answered on the stream.
  Answer post_to_stream(const Request& request, const Pass& pass, Arrival arrival);

 private:
  struct Stream {
    /// The names of the key and of the caller that opened it.
    std::pair<std::string, std::string> owner;
    std::shared_ptr<mcp::Conversation> conversation;
  };

  /// The message in the body, or the response that refuses it.
  std::variant<Json, Response> message_of(const Request& request, const Pass& pass) const;
  std::shared_ptr<mcp::Conversation> conversation_for(const Request& request, const Pass& pass);

  const mcp::Server& server_;
  Gate& gate_;
  std::mutex mutex_;
  std::map<std::string, Stream> streams_;
};

/// 128 bits that can't be guessed, in hexadecimal.
std::string random_id();

}  // namespace steelyard::http
