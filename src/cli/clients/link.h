// A client's end of MCP: just enough of it to examine a server.
#pragma once

#include <memory>

#include "cli/clients/client.h"

namespace steelyard::cli {

class Link {
 public:
  /// Starts the entry's command, or makes ready to post to its URL.
  static std::unique_ptr<Link> to(const ServerEntry& entry);
  virtual ~Link() = default;

  /// The result. Any failure is thrown, with a hint at its likely cause.
  Json request(std::string_view method, Json params);
  void notify(std::string_view method);

 protected:
  /// The response; null for a notification.
  virtual Json exchange(const Json& message) = 0;

 private:
  int last_id_ = 0;
};

}  // namespace steelyard::cli
