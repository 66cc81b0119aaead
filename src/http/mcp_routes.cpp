#include "http/mcp_routes.h"

#include <fmt/format.h>

#include <random>

#include "base/document.h"
#include "base/number_text.h"
#include "mcp/headers.h"

namespace steelyard::http {
namespace {

using mcp::Fault;

Response accepted() {
  return {.status = 202, .content_type = {}};
}

/// Before 2026, whatever was understood as a request has the status 200, even where it fails.
int status_for(const Json& request, Fault fault) {
  if (fault == Fault::MethodNotFound) return mcp::is_modern(request) ? 404 : 200;
  return fault == Fault::InvalidParams && !mcp::lacks_envelope(request) ? 200 : 400;
}

Response response_to(const Json& request, mcp::Response reply) {
  if (reply.text.empty()) return accepted();
  return {reply.fault ? status_for(request, *reply.fault) : 200, std::move(reply.text)};
}

mcp::Exchange exchange_for(const Request& request, const Pass& pass, Arrival arrival) {
  mcp::Exchange exchange{pass.caller, std::move(arrival)};
  if (const std::string_view chars = request.header("X-Max-Response-Chars"); !chars.empty()) {
    const std::int64_t wanted = number_in<std::int64_t>(chars).value_or(0);
    if (wanted < mcp::min_response_chars) {
      throw Error("bad_request",
                  fmt::format("X-Max-Response-Chars must be a whole number, {} or more.", mcp::min_response_chars));
    }
    exchange.max_chars = wanted;
  }
  return exchange;
}

std::pair<std::string, std::string> owner_of(const Pass& pass) {
  return {pass.key->caller.name, pass.caller->name};
}

mcp::Conversation::Channel channel_to(const std::shared_ptr<EventStream>& stream) {
  return {[stream](std::string_view message) { stream->send("message", message); },
          [stream](mcp::Conversation::Job job) { stream->post(std::move(job)); }};
}

}  // namespace

Answer McpRoutes::post(const Request& request, const Pass& pass, Arrival arrival) const {
  require_method(request, "POST");
  std::variant<Json, Response> read = message_of(request, pass);
  if (auto* refusal = std::get_if<Response>(&read)) return std::move(*refusal);
  auto& message = std::get<Json>(read);

  const mcp::Headers headers{request.header("MCP-Protocol-Version"), request.header("Mcp-Method"),
                             request.header("Mcp-Name")};
  if (const Json fault = mcp::check_headers(headers, message); !fault.is_null()) return Response{400, fault.dump()};

  mcp::Exchange exchange = exchange_for(request, pass, std::move(arrival));
  if (!server_.may_wait(message) && !is_heavy(request)) return response_to(message, server_.handle(message, exchange));
  return [this, message = std::move(message), exchange = std::move(exchange)](const std::stop_token& left) mutable {
    exchange.cancellation = left;
    return response_to(message, server_.handle(message, exchange));
  };
}

Answer McpRoutes::open_stream(const Request& request, const Pass& pass) {
  require_method(request, "GET");
  const std::string id = random_id();
  const auto on_open = [this, id, owner = owner_of(pass)](const std::shared_ptr<EventStream>& stream) {
    const std::scoped_lock lock(mutex_);
    streams_[id] = {owner, std::make_shared<mcp::Conversation>(server_, channel_to(stream))};
    // Relative, so that it holds behind a proxy that adds a prefix.
    stream->send("endpoint", "messages?sessionId=" + id);
  };
  const auto on_close = [this, id] {
    const std::scoped_lock lock(mutex_);
    streams_.erase(id);
  };
  return Subscription{
      {.content_type = "text/event-stream", .headers = {{"X-Accel-Buffering", "no"}}}, on_open, on_close};
}

Answer McpRoutes::post_to_stream(const Request& request, const Pass& pass, Arrival arrival) {
  require_method(request, "POST");
  const std::shared_ptr<mcp::Conversation> conversation = conversation_for(request, pass);
  std::variant<Json, Response> read = message_of(request, pass);
  if (auto* refusal = std::get_if<Response>(&read)) return std::move(*refusal);
  conversation->receive(std::get<Json>(std::move(read)), exchange_for(request, pass, std::move(arrival)));
  return accepted();
}

std::variant<Json, Response> McpRoutes::message_of(const Request& request, const Pass& pass) const {
  Json message;
  try {
    message = parse_json(request.body);
  } catch (const Error& error) {
    return Response{400, mcp::error_response({}, Fault::ParseError, error.message).dump()};
  }
  // The request has paid for one message already.
  if (const std::int64_t count = std::ssize(message.items()); count > 1) {
    if (std::optional<Response> refusal = gate_.throttle(*pass.key, count, 1)) return std::move(*refusal);
  }
  return message;
}

std::shared_ptr<mcp::Conversation> McpRoutes::conversation_for(const Request& request, const Pass& pass) {
  const std::scoped_lock lock(mutex_);
  const auto found = streams_.find(request.parameters()["sessionId"].text());
  if (found != streams_.end() && found->second.owner == owner_of(pass)) return found->second.conversation;
  throw Error("not_found", "This caller has no open stream with that `sessionId`.",
              "GET /sse opens one. Behind a load balancer, both requests must reach the same server: prefer /mcp.");
}

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace steelyard::http
