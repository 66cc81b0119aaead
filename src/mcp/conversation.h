// One client's exchange of messages over a lasting channel, on which a call can be cancelled by its id.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string_view>

#include "base/unique_function.h"
#include "mcp/server.h"

namespace steelyard::mcp {

/// Calls that wait for a warehouse are answered when they finish, and hold up no other. Safe to share between threads.
class Conversation : public std::enable_shared_from_this<Conversation> {
 public:
  /// Its token is stopped once nobody is there to be answered.
  using Job = UniqueFunction<void(const std::stop_token& abandoned)>;

  struct Channel {
    /// Takes one line of JSON, from any thread.
    std::function<void(std::string_view message)> send;
    /// Runs a job on another thread.
    std::function<void(Job job)> post;
  };

  Conversation(const Server& server, Channel channel) : server_(server), channel_(std::move(channel)) {}

  void receive(Json message, Exchange exchange);

 private:
  struct Waiting {
    Json message;
    Exchange exchange;
    std::stop_source cancellation;
  };

  void start(Json message, Exchange exchange);
  void finish(std::list<Waiting>::iterator call, const std::stop_token& abandoned);
  void cancel(const Json& id);
  void send(std::string_view response) const;

  const Server& server_;
  Channel channel_;
  std::mutex mutex_;
  std::list<Waiting> waiting_;
};

}  // namespace steelyard::mcp
