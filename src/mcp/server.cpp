#include "mcp/server.h"

#include <fmt/format.h>

#include "base/suggestions.h"
#include "base/text.h"

namespace steelyard::mcp {
namespace {

constexpr std::string_view version_key = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view capabilities_key = "io.modelcontextprotocol/clientCapabilities";
constexpr std::size_t max_batch = 100;
constexpr int cache_milliseconds = 60'000;

constexpr std::string_view guidance =
    "Answer questions about the data through these metrics, never with SQL or arithmetic of your own. Find the metric "
    "with list_metrics and its fields with list_dimensions, then call run_query; joins are made for you. Use only "
    "names "
    "that a tool returned, and say so when no metric fits. An error's suggested_retry works as it stands; else choose "
    "from its candidates. Report the metric, the filters, and any assumptions and warnings. Never present truncated "
    "rows as complete, or add up rows for a total: ask again without the grouping.";

/// Thrown for a failure of the protocol, as opposed to one of a tool.
struct Rejection {
  Fault fault;
  std::string message;
  Json data = {};
};

Json server_info() {
  return Json::object({{"name", "steelyard"}, {"version", version()}});
}

Json capabilities() {
  return Json::object({{"tools", Json::object()}});
}

Json supported_versions() {
  return std::vector<std::string>(revisions.begin(), revisions.end());
}

Json cacheable(Json result) {
  return std::move(result.set("ttlMs", cache_milliseconds).set("cacheScope", "private"));
}

/// Whether the request is of the kind that needs no handshake. Rejects one that only half is.
bool check_modern(std::string_view method, const Json& meta) {
  const Json* requested = meta.find(version_key);
  if (!requested && method != "server/discover") return false;
  if (requested && requested->is_string() && requested->text() != revisions.front()) {
    throw Rejection{Fault::UnsupportedVersion, "Unsupported protocol version.",
                    Json::object({{"supported", supported_versions()}, {"requested", *requested}})};
  }
  if (!meta[version_key].is_string() || !meta[capabilities_key].is_object()) {
    throw Rejection{Fault::InvalidParams, fmt::format("`_meta` needs {} and {}.", version_key, capabilities_key)};
  }
  return true;
}

}  // namespace

Json error_response(Json id, Fault fault, std::string message, Json data) {
  Json error = Json::object({{"code", std::to_underlying(fault)}, {"message", std::move(message)}});
  error.set_unless_blank("data", std::move(data));
  return Json::object({{"jsonrpc", "2.0"}, {"id", std::move(id)}, {"error", std::move(error)}});
}

Server::Server(const Engine& engine, const std::vector<std::string>& toolsets, Bounds bounds)
    : engine_(engine), bounds_(bounds) {
  for (const std::string& toolset : toolsets) {
    if (!toolset.empty() && std::ranges::contains(operations(), toolset, &Operation::toolset)) continue;
    Suggestions suggestions(toolset);
    for (const Operation& operation : operations()) {
      if (!operation.toolset.empty()) suggestions.offer(operation.toolset);
    }
    throw suggestions.attach_to({"invalid_usage", fmt::format("No toolset is named '{}'.", toolset)});
  }
  for (const Operation& operation : operations()) {
    if (!std::ranges::contains(toolsets, operation.toolset)) continue;
    tools_.push_back(&operation);
    definitions_.push(Json::object({{"name", operation.name},
                                    {"description", operation.description},
                                    {"inputSchema", operation.input_schema(false)},
                                    {"annotations", Json::object({{"readOnlyHint", true}})}}));
  }
}

Json Server::handle(const Json& message, const Exchange& exchange) const {
  if (!message.is_array()) return handle_one(message, exchange);
  if (message.items().empty() || message.items().size() > max_batch) {
    return error_response({}, Fault::InvalidRequest, fmt::format("A batch holds 1 to {} messages.", max_batch));
  }
  Json responses;
  for (const Json& item : message.items()) {
    if (Json response = handle_one(item, exchange); !response.is_null()) responses.push(std::move(response));
  }
  return responses;
}

bool Server::may_wait(const Json& message) const {
  if (message.is_array()) return std::ranges::any_of(message.items(), [&](const Json& item) { return may_wait(item); });
  const Operation* tool =
      message["method"].text() == "tools/call" ? tool_named(message["params"]["name"].text()) : nullptr;
  return tool && tool->touches_warehouse();
}

Json Server::handle_one(const Json& message, const Exchange& exchange) const {
  const Json* id = message.find("id");
  const bool has_valid_id = id && (id->is_string() || id->is_number());
  const Json& method = message["method"];
  const Json& params = message["params"];
  // We send no requests, so a response is to nothing.
  if (method.is_null() && (message.find("result") || message.find("error"))) return {};
  if (message["jsonrpc"] != "2.0" || !method.is_string() || (id && !has_valid_id)) {
    return error_response(
        has_valid_id ? *id : Json(), Fault::InvalidRequest,
        R"(A request is an object with "jsonrpc": "2.0", a `method`, and a string or number as `id`.)");
  }
  if (!id) return {};

  try {
    if (!params.is_object() && !params.is_null()) throw Rejection{Fault::InvalidParams, "`params` must be an object."};
    const bool is_modern = check_modern(method.text(), params["_meta"]);
    Json result = dispatch(method.text(), params, is_modern, exchange);
    if (is_modern) result.set("resultType", "complete");
    Json response = Json::object({{"jsonrpc", "2.0"}, {"id", *id}});
    response.set("result", std::move(result));
    return response;
  } catch (Rejection& rejection) {
    return error_response(*id, rejection.fault, std::move(rejection.message), std::move(rejection.data));
  }
}

Json Server::dispatch(std::string_view method, const Json& params, bool is_modern, const Exchange& exchange) const {
  if (method == "tools/call") return call_tool(params, exchange);
  if (method == "tools/list") {
    Json list = Json::object({{"tools", definitions_}});
    return is_modern ? cacheable(std::move(list)) : list;
  }
  if (method == "server/discover") return discover();
  if (method == "initialize" && !is_modern) return initialize(params);
  if (method == "ping" && !is_modern) return Json::object();
  throw Rejection{Fault::MethodNotFound, fmt::format("There is no method '{}'.", excerpt(method))};
}

Json Server::initialize(const Json& params) const {
  const std::span<const std::string_view> with_handshake = std::span(revisions).subspan(1);
  const std::string_view requested = params["protocolVersion"].text();
  return Json::object(
      {{"protocolVersion", std::ranges::contains(with_handshake, requested) ? requested : with_handshake.front()},
       {"capabilities", capabilities()},
       {"serverInfo", server_info()},
       {"instructions", instructions()}});
}

Json Server::discover() const {
  return cacheable(Json::object({{"supportedVersions", supported_versions()},
                                 {"capabilities", capabilities()},
                                 {"instructions", instructions()},
                                 {"_meta", Json::object({{"io.modelcontextprotocol/serverInfo", server_info()}})}}));
}

Json Server::call_tool(const Json& params, const Exchange& exchange) const {
  const std::string_view name = params["name"].text();
  const Operation* tool = tool_named(name);
  if (!tool) {
    Suggestions suggestions(name);
    for (const Operation* known : tools_) suggestions.offer(known->name);
    const Error error =
        suggestions.attach_to({"unknown_mcp_tool", fmt::format("No tool is named '{}'.", excerpt(name))});
    // Most clients show the message and drop the data.
    throw Rejection{Fault::InvalidParams,
                    fmt::format("{}: {} Nearest: {}.", error.code, error.message, join(error.candidates, ", ")),
                    error.to_json()};
  }
  const Reply reply = invoke(*tool, {engine_, params["arguments"], exchange.caller, bounds_, exchange.supervision});

  // There is no structuredContent: clients would read its long decimals as doubles.
  Json text;
  text.set("type", "text").set("text", reply.body.dump());
  Json content;
  content.push(std::move(text));
  Json result;
  result.set("content", std::move(content)).set("isError", !reply.error_code.empty());
  return result;
}

const Operation* Server::tool_named(std::string_view name) const {
  const auto found = std::ranges::find(tools_, name, &Operation::name);
  return found == tools_.end() ? nullptr : *found;
}

std::string Server::instructions() const {
  const std::shared_ptr<const Snapshot> snapshot = engine_.snapshot();
  std::string text(guidance);
  for (const std::string_view own : {snapshot->model->description, snapshot->model->ai.instructions}) {
    if (!own.empty()) text.append("\n").append(excerpt(own, 2'000));
  }
  return text;
}

}  // namespace steelyard::mcp
