#include "mcp/stdio.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <list>
#include <mutex>

#include "base/document.h"
#include "base/text.h"
#include "base/workers.h"

namespace steelyard::mcp {
namespace {

constexpr std::size_t max_waiting_calls = 1'000;

/// Calls `take` with each line of standard input, or with nothing for one that is too long to keep.
void read_lines(auto&& take) {
  std::string line;
  bool is_too_long = false;
  const auto finish = [&] {
    take(is_too_long ? std::nullopt : std::optional<std::string_view>(line));
    line.clear();
    is_too_long = false;
  };
  std::vector<char> block(1 << 16);
  for (ssize_t size = 0; (size = read(STDIN_FILENO, block.data(), block.size())) > 0 || (size < 0 && errno == EINTR);) {
    for (std::string_view rest(block.data(), std::max<ssize_t>(size, 0)); !rest.empty();) {
      const std::size_t end = std::min(rest.find('\n'), rest.size());
      is_too_long |= line.size() + end > max_line_bytes;
      if (!is_too_long) line += rest.substr(0, end);
      if (end < rest.size()) finish();
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  finish();
}

class Conversation {
 public:
  Conversation(const Server& server, const Caller& caller, int workers)
      : server_(server), caller_(caller), workers_(workers) {}

  void receive(std::optional<std::string_view> line) {
    if (!line) {
      send(error_response({}, Fault::InvalidRequest, fmt::format("A message is over {} MiB.", max_line_bytes >> 20)));
      return;
    }
    if (trim(*line).empty()) return;
    try {
      dispatch(parse_json(*line));
    } catch (const Error& error) {
      send(error_response({}, Fault::ParseError, error.message));
    }
  }

 private:
  struct Waiting {
    Json message;
    std::stop_source cancellation;
  };

  void dispatch(Json message) {
    if (message["method"].text() == "notifications/cancelled") {
      cancel(message["params"]["requestId"]);
    } else if (server_.may_wait(message)) {
      start(std::move(message));
    } else {
      send(server_.handle(message, {caller_}));
    }
  }

  void start(Json message) {
    const std::scoped_lock lock(mutex_);
    if (waiting_.size() == max_waiting_calls) {
      send(error_response(message["id"], Fault::InvalidRequest,
                          fmt::format("busy: {} calls are waiting.", max_waiting_calls)));
      return;
    }
    workers_.post([this, call = waiting_.insert(waiting_.end(), {std::move(message)})] {
      const Json response = server_.handle(call->message, {caller_, {call->cancellation.get_token()}});
      if (!call->cancellation.stop_requested()) send(response);
      const std::scoped_lock lock(mutex_);
      waiting_.erase(call);
    });
  }

  void cancel(const Json& id) {
    const std::scoped_lock lock(mutex_);
    for (Waiting& call : waiting_) {
      if (!id.is_null() && call.message["id"] == id) call.cancellation.request_stop();
    }
  }

  /// One fwrite is atomic between threads.
  static void send(const Json& response) {
    if (response.is_null()) return;
    const std::string line = response.dump() + '\n';
    std::fwrite(line.data(), 1, line.size(), stdout);
    std::fflush(stdout);
  }

  const Server& server_;
  const Caller& caller_;
  std::mutex mutex_;
  std::list<Waiting> waiting_;
  /// Last, so that it finishes its work while the rest is still there.
  Workers workers_;
};

}  // namespace

void serve_stdio(const Server& server, const Caller& caller, int workers) {
  Conversation conversation(server, caller, workers);
  read_lines([&](std::optional<std::string_view> line) { conversation.receive(line); });
}

}  // namespace steelyard::mcp
