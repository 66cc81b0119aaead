#include "http/router.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggestions.h"
#include "base/text.h"
#include "http/explorer.h"
#include "http/openapi.h"

namespace steelyard::http {
namespace {

constexpr std::string_view openapi_path = "/api/v1/openapi.json";
constexpr std::string_view explorer_route = "/";
constexpr std::array<std::string_view, 7> fixed_paths = {"/mcp",   "/sse",     "/messages", "/health",
                                                         "/ready", "/metrics", openapi_path};

Response preflight() {
  return {.status = 204,
          .content_type = {},
          .headers = {{"Access-Control-Allow-Methods", "GET, POST"},
                      {"Access-Control-Allow-Headers",
                       "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name, X-API-Key, "
                       "X-Max-Response-Chars, X-Request-Id"},
                      {"Access-Control-Max-Age", "600"}}};
}

Response failure_response(const std::exception& fault) {
  return error_response({"internal_error", fmt::format("Steelyard failed: {}.", fault.what())});
}

}  // namespace

Answer Router::answer(const Request& request) {
  Receipt receipt{.route = route_name(request.path())};
  Answer answer;
  try {
    answer = route(request, receipt);
  } catch (const Error& error) {
    if (error.code == "unauthorized" || error.code == "forbidden") {
      ledger_.note_refusal(error, {.request_id = receipt.request_id, .peer = std::string(request.peer)});
    }
    answer = error_response(error);
  } catch (const std::exception& fault) {
    answer = failure_response(fault);
  }

  if (auto* deferred = std::get_if<Deferred>(&answer)) {
    return [this, work = std::move(*deferred), receipt = std::move(receipt)](const std::stop_token& left) mutable {
      Response response;
      try {
        response = work(left);
      } catch (const std::exception& fault) {
        response = failure_response(fault);
      }
      complete(response, std::move(receipt));
      return response;
    };
  }
  auto* subscription = std::get_if<Subscription>(&answer);
  complete(subscription ? subscription->response : std::get<Response>(answer), std::move(receipt));
  return answer;
}

Answer Router::route(const Request& request, Receipt& receipt) {
  receipt.request_id = id_for(request);
  // A load balancer's probes have neither a key nor our name, and learn nothing. A server that is listening has a
  // model, and a stopping one no longer listens.
  if (receipt.route == "/health" || receipt.route == "/ready") {
    require_method(request, "GET");
    return Response{.body = receipt.route == "/health" ? R"({"status":"ok"})" : R"({"status":"ready"})"};
  }
  gate_.check_source(request);
  receipt.origin = request.header("Origin");
  if (request.method == "OPTIONS" && !receipt.origin.empty()) return preflight();
  // The page is the same for everyone and holds nothing of the model. It asks for the key that its calls need.
  if (receipt.route == explorer_route) {
    require_method(request, "GET");
    return asset_response(*asset_at(request.path()));
  }

  const Pass pass = gate_.identify(request);
  if (std::optional<Response> refusal = gate_.throttle(*pass.key, 1)) return std::move(*refusal);
  return route_admitted(request, pass, receipt);
}

Answer Router::route_admitted(const Request& request, const Pass& pass, const Receipt& receipt) {
  const auto arrival = [&](std::string_view transport) {
    return Arrival{transport, receipt.request_id, std::string(request.peer),
                   pass.is_by_proxy() ? pass.key->caller.name : ""};
  };
  const std::string_view path = request.path();
  if (path == "/mcp") return mcp_.post(request, pass, arrival("mcp"));
  if (path == "/sse") return mcp_.open_stream(request, pass);
  if (path == "/messages") return mcp_.post_to_stream(request, pass, arrival("sse"));
  if (const Route* route = rest_.route_to(path)) return rest_.answer(*route, request, pass, arrival("rest"));
  if (path != "/metrics" && path != openapi_path) throw no_route(path);
  require_method(request, "GET");
  if (path == openapi_path) return json_response(openapi_document(rest_.routes(), gate_.asks_for_key()));
  return Response{200, monitor_.report(), "text/plain; version=0.0.4; charset=utf-8"};
}

std::string_view Router::route_name(std::string_view path) const {
  if (const auto* fixed = std::ranges::find(fixed_paths, path); fixed != fixed_paths.end()) return *fixed;
  if (rest_.route_to(path)) return api_root;
  return asset_at(path) ? explorer_route : "other";
}

Error Router::no_route(std::string_view path) const {
  Suggestions suggestions(path, fixed_paths);
  for (const Route& route : rest_.routes()) suggestions.offer(fmt::format("{}{}", api_root, route.name));
  return suggestions.attach_to({"not_found", fmt::format("There is nothing at {}.", excerpt(path)),
                                fmt::format("MCP is at /mcp, and {} lists the REST API.", openapi_path)});
}

/// The client's own where it is fit to be logged and sent back, so that one id follows a request through a proxy.
std::string Router::id_for(const Request& request) {
  const std::string_view given = request.header("X-Request-Id");
  const auto is_plain = [](char c) { return c > ' ' && c <= '~'; };
  if (!given.empty() && given.size() <= 128 && std::ranges::all_of(given, is_plain)) return std::string(given);
  return id_prefix_ + fmt::format_int(++requests_).c_str();
}

void Router::complete(Response& response, Receipt receipt) {
  monitor_.count_response(receipt.route, response.status);
  response.headers.reserve(6);
  if (!receipt.request_id.empty()) response.headers.emplace_back("X-Request-Id", std::move(receipt.request_id));
  // What one caller may see, a shared cache must not show to another.
  response.headers.emplace_back("Cache-Control", "no-store");
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  if (receipt.origin.empty()) return;
  response.headers.emplace_back("Access-Control-Allow-Origin", receipt.origin);
  response.headers.emplace_back("Access-Control-Expose-Headers", "Retry-After, X-Request-Id");
}

}  // namespace steelyard::http
