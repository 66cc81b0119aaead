// HTTP/1.1 on sockets. The one place that knows of Boost.Beast and Asio.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "http/message.h"

namespace steelyard::http {

inline constexpr std::size_t max_body_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_header_bytes = std::size_t{32} << 10;
inline constexpr std::size_t max_connections = 10'000;

struct ListenerOptions {
  std::string host = "127.0.0.1";
  /// 0 takes any that is free.
  int port = 8081;
  /// Those that read sockets, and answer whatever does not wait. 0 is one for each core.
  int threads = 0;
  /// For a request to arrive once it has begun, and for a response to be taken.
  std::chrono::seconds request_timeout{30};
  /// Longer than load balancers' usual minute, so that it is they who hang up.
  std::chrono::seconds idle_timeout{75};
};

class Listener {
 public:
  /// Called from several threads at once. Must not throw or wait.
  using Handler = std::function<Answer(const Request& request)>;

  /// Binds, but takes no connection yet. Refuses with `cannot_listen`.
  explicit Listener(const ListenerOptions& options);
  ~Listener();

  bool is_loopback() const;
  int port() const;
  std::size_t open_connections() const;

  /// Serves, with `workers` threads for deferred work, until SIGTERM or SIGINT. It then finishes what is running and
  /// returns. A second signal ends the program at once.
  void run(Handler handler, int workers);

 private:
  class Sockets;

  std::unique_ptr<Sockets> sockets_;
};

}  // namespace steelyard::http
