// How a script reads the data source without holding its credentials: it asks us, over a Unix socket.
#pragma once

#include <functional>
#include <thread>

#include "agent/paths.h"
#include "base/json.h"

namespace steelyard::skills {

/// While it lives, answers each connection's one line of JSON with another. One at a time, on a thread of its own.
class DataSocket {
 public:
  /// An Error that it throws is the answer.
  using Answerer = std::function<Json(const Json& request, const std::stop_token& cancellation)>;

  DataSocket(const fs::path& path, Answerer answer);
  DataSocket(const DataSocket&) = delete;
  DataSocket& operator=(const DataSocket&) = delete;
  ~DataSocket();

 private:
  void serve(const std::stop_token& finished) const;
  std::string reply_to(int peer, const std::stop_token& finished) const;

  Answerer answer_;
  int listener_;
  std::jthread thread_;
};

}  // namespace steelyard::skills
