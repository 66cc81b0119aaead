#include "mcp/client/link.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/secrets.h"
#include "base/text.h"
#include "mcp/protocol.h"
#include "warehouse/interruption.h"

namespace steelyard::mcp {
namespace {

constexpr std::chrono::seconds time_to_cancel{1};

bool lists_modern(const Json& versions) {
  return std::ranges::contains(versions.items(), Json(revisions.front()));
}

Greeting greeting_of(std::string_view revision, const Json& result) {
  const Json& info = result.find("serverInfo") ? result["serverInfo"] : result["_meta"][server_info_key];
  return {std::string(revision), info["name"].text(), info["version"].text(), result["instructions"].text()};
}

}  // namespace

// On stdio the handshake comes first: some older servers exit or hang at any other first message, while one that has no
// handshake says so at once.
Link::Link(const ServerSettings& settings, const Interruption& interruption) : settings_(settings) {
  using enum ServerSettings::Kind;
  const auto greet_over = [&](std::unique_ptr<Transport> transport) {
    transport_ = std::move(transport);
    initialize(interruption);
  };
  try {
    if (settings.kind == Stdio) greet_over(stdio_transport(settings));
    if (settings.kind == Sse) greet_over(sse_transport(settings, interruption));
    if (settings.kind == Http || settings.kind == HttpOrSse) greet_over_http(interruption);
  } catch (const Error& first) {
    if (settings.kind != HttpOrSse || first.code != "http_error") throw;
    try {
      greet_over(sse_transport(settings, interruption));
    } catch (const Error& second) {
      throw Error(second.code == "http_error" ? first : second);
    }
  }
}

bool Link::is_modern() const {
  return greeting_.revision == revisions.front();
}

void Link::greet_over_http(const Interruption& interruption) {
  transport_ = http_transport(settings_);
  try {
    if (discover(interruption)) return;
  } catch (const Error& error) {
    // Older servers refuse it in many ways.
    if (!has_word("http_error not_mcp server_exited", error.code)) throw;
  }
  initialize(interruption);
}

bool Link::discover(const Interruption& interruption) {
  greeting_.revision = revisions.front();
  Json response = request("server/discover", Json::object(), interruption);
  // A refusal that lists this very revision may come from a server that is being upgraded.
  if (lists_modern(response["error"]["data"]["supported"])) {
    response = request("server/discover", Json::object(), interruption);
  }
  greeting_ = greeting_of(revisions.front(), response["result"]);
  return lists_modern(response["result"]["supportedVersions"]);
}

void Link::initialize(const Interruption& interruption) {
  greeting_ = {};
  const Json response = request(
      "initialize",
      Json::object({{"protocolVersion", revisions[1]}, {"capabilities", Json::object()}, {"clientInfo", own_info()}}),
      interruption);
  if (response.find("error")) {
    if (discover(interruption)) return;
    throw refusal("initialize", response);
  }
  const std::string& revision = response["result"]["protocolVersion"].text();
  if (!std::ranges::contains(std::span(revisions).subspan(1), revision)) {
    throw Error("not_mcp",
                fmt::format("{} speaks the unknown revision '{}' of MCP.", settings_.subject(), excerpt(revision)));
  }
  greeting_ = greeting_of(revision, response["result"]);
  notify("notifications/initialized", {}, interruption);
}

Json Link::request(std::string_view method, Json params, const Interruption& interruption, HeaderList headers) {
  headers.append_range(own_headers());
  if (is_modern()) {
    headers.emplace_back("Mcp-Method", method);
    params.set("_meta", Json::object({{std::string(version_key), greeting_.revision},
                                      {std::string(capabilities_key), Json::object()},
                                      {"io.modelcontextprotocol/clientInfo", own_info()}}));
  }
  const Json id = ++last_id_;
  try {
    transport_->send(Json::object({{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", std::move(params)}}),
                     headers, interruption);
    return await_response(id, interruption);
  } catch (const Error&) {
    if (interruption.is_due() && method != "initialize") cancel(id);
    throw;
  }
}

Error Link::refusal(std::string_view method, const Json& response) const {
  const Json& error = response["error"];
  return {"server_error", fmt::format("{} refused `{}`: {} ({})", settings_.subject(), method,
                                      excerpt(blotted(error["message"].text(), settings_.secrets), 2'000),
                                      excerpt(error["code"].text()))};
}

HeaderList Link::own_headers() const {
  return {{"MCP-Protocol-Version", greeting_.revision}};
}

void Link::notify(std::string_view method, Json params, const Interruption& interruption) {
  transport_->send(Json::object({{"jsonrpc", "2.0"}, {"method", method}}).set_unless_blank("params", std::move(params)),
                   own_headers(), interruption);
}

/// Passes over notifications, and responses to requests that were given up.
Json Link::await_response(const Json& id, const Interruption& interruption) {
  for (;;) {
    interruption.check();
    Json received = transport_->receive(interruption);
    Json response;
    for (Json& message : received.is_array() ? std::span(received.items()) : std::span(&received, 1)) {
      if (is_request(message)) {
        answer(message, interruption);
      } else if (message["id"].is_null() ? message["error"].is_object() : message["id"].text() == id.text()) {
        // With no id, it is about a request that could not be read.
        response = std::move(message);
      }
    }
    if (response["result"].is_object()) response.erase("error");
    if (response["result"].is_object() || response["error"].is_object()) return response;
    if (!response.is_null()) {
      throw Error("not_mcp",
                  fmt::format("{} sent a response with neither a result nor an error.", settings_.subject()));
    }
  }
}

/// We declare no capability, so a server may only ask whether we are there.
void Link::answer(const Json& request, const Interruption& interruption) {
  Json response = Json::object({{"jsonrpc", "2.0"}, {"id", request["id"]}, {"result", Json::object()}});
  if (request["method"] != "ping") {
    response = error_response(request["id"], Fault::MethodNotFound, "This client has no such method.");
  }
  transport_->send(response, own_headers(), interruption);
}

void Link::cancel(const Json& id) noexcept {
  // Over HTTP in 2026, hanging up is the way to say it.
  transport_->abandon();
  if (mirrors_arguments()) return;
  try {
    notify("notifications/cancelled", Json::object({{"requestId", id}}), within(time_to_cancel));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller must hear why the request ended, not this.
  }
}

}  // namespace steelyard::mcp
