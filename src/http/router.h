// The way of a request: through the gate, to its route, and back with what every response carries.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "http/gate.h"
#include "http/mcp_routes.h"
#include "http/monitor.h"
#include "http/rest.h"

namespace steelyard::http {

/// Safe to share between threads.
class Router {
 public:
  Router(Gate& gate, McpRoutes& mcp, const RestRoutes& rest, Ledger& ledger, Monitor& monitor)
      : gate_(gate), mcp_(mcp), rest_(rest), ledger_(ledger), monitor_(monitor) {}

  /// Never throws.
  Answer answer(const Request& request);

 private:
  /// What a response needs of its request, which may be gone by then.
  struct Receipt {
    std::string request_id;
    /// Set once it is known to be allowed.
    std::string origin;
    std::string_view route;
  };

  Answer route(const Request& request, Receipt& receipt);
  Answer route_admitted(const Request& request, const Pass& pass, const Receipt& receipt);
  std::string_view route_name(std::string_view path) const;
  Error no_route(std::string_view path) const;
  std::string id_for(const Request& request);
  void complete(Response& response, Receipt receipt);

  Gate& gate_;
  McpRoutes& mcp_;
  const RestRoutes& rest_;
  Ledger& ledger_;
  Monitor& monitor_;
  std::string id_prefix_ = random_id().substr(0, 12) + '-';
  std::atomic<std::uint64_t> requests_ = 0;
};

}  // namespace steelyard::http
