#include "mcp/conversation.h"

#include <fmt/format.h>

namespace steelyard::mcp {
namespace {

constexpr std::size_t max_waiting_calls = 1'000;

}  // namespace

void Conversation::receive(Json message, Exchange exchange) {
  if (message["method"].text() == "notifications/cancelled") {
    cancel(message["params"]["requestId"]);
  } else if (server_.may_wait(message)) {
    start(std::move(message), std::move(exchange));
  } else {
    send(server_.handle(message, exchange).text);
  }
}

void Conversation::start(Json message, Exchange exchange) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() == max_waiting_calls) {
    send(error_response(message["id"], Fault::InvalidRequest,
                        fmt::format("busy: {} calls are waiting.", max_waiting_calls))
             .dump());
    return;
  }
  const auto call = waiting_.insert(waiting_.end(), {std::move(message), std::move(exchange)});
  channel_.post([self = shared_from_this(), call](const std::stop_token& abandoned) { self->finish(call, abandoned); });
}

void Conversation::finish(std::list<Waiting>::iterator call, const std::stop_token& abandoned) {
  {
    const std::stop_callback link(abandoned, [&] { call->cancellation.request_stop(); });
    call->exchange.cancellation = call->cancellation.get_token();
    const Response response = server_.handle(call->message, call->exchange);
    if (!call->cancellation.stop_requested()) send(response.text);
  }
  const std::scoped_lock lock(mutex_);
  waiting_.erase(call);
}

void Conversation::cancel(const Json& id) {
  const std::scoped_lock lock(mutex_);
  for (Waiting& call : waiting_) {
    if (!id.is_null() && call.message["id"] == id) call.cancellation.request_stop();
  }
}

void Conversation::send(std::string_view response) const {
  if (!response.empty()) channel_.send(response);
}

}  // namespace steelyard::mcp
