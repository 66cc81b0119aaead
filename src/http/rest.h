// The REST API: a route for each operation, under /api/v1/.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "http/gate.h"
#include "service/ledger.h"

namespace steelyard::http {

inline constexpr std::string_view api_root = "/api/v1/";

struct Route {
  /// What follows `api_root`.
  std::string_view name;
  const Operation* operation;
  /// Whether GET serves too, with the arguments in the query string.
  bool takes_get;
};

/// Safe to share between threads.
class RestRoutes {
 public:
  /// An operation that reaches past the model has a route only where `toolsets` names its toolset.
  RestRoutes(const Engine& engine, Ledger& ledger, const std::vector<std::string>& toolsets, Bounds bounds);

  std::span<const Route> routes() const { return routes_; }
  /// Null where there is none.
  const Route* route_to(std::string_view path) const;
  Answer answer(const Route& route, const Request& request, const Pass& pass, Arrival arrival) const;

 private:
  const Engine& engine_;
  Ledger& ledger_;
  Bounds bounds_;
  std::vector<Route> routes_;
};

/// Whether a body has the parameter under `query`, and not under `options`.
bool is_query_key(std::string_view parameter);

}  // namespace steelyard::http
