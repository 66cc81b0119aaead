#include "mcp/server.h"

#include <fmt/format.h>

#include "base/suggestions.h"
#include "base/text.h"

namespace steelyard::mcp {
namespace {

constexpr std::size_t max_batch = 100;
/// Its responses are held until the last is ready.
constexpr std::size_t max_batch_bytes = std::size_t{32} << 20;
constexpr int cache_milliseconds = 60'000;

constexpr std::string_view guidance =
    "Answer questions about the data through these metrics, never with SQL or arithmetic of your own. Find the metric "
    "with list_metrics and its fields with list_dimensions, then call run_query; joins are made for you. Use only "
    "names "
    "that a tool returned, and say so when no metric fits. An error's suggested_retry works as it stands; else choose "
    "from its candidates. Report the metric, the filters, and any assumptions and warnings. Never present truncated "
    "rows as complete, or add up rows for a total: ask again without the grouping.";

constexpr std::string_view guided_guidance =
    "Answer questions about the data through these tools, never with SQL or arithmetic of your own. First call plan "
    "with the question and run: true. If its status is not ok, execute the choice that the user meant, ask them, or "
    "look names up with discover, inspect and valid-values; say so when no metric fits. An error's suggested_retry "
    "works as it stands. Report the metric, the filters, and any assumptions and warnings. Never present truncated "
    "rows as complete, or add up rows for a total.";

constexpr std::string_view database_guidance =
    "Find tables with list_tables or search_table, and read describe_table before you write SQL for read_query. "
    "search_metrics, search_reference_sql and search_document show how the team defines things: follow them. Aggregate "
    "in SQL, and never present truncated rows as complete.";

constexpr std::string_view architect_guidance =
    "Change the model only when asked to. Call read_model first, and list_tables and profile_table for what it lacks. "
    "Try an edit with dry_run or preview_query, and show the user its diff and whatever it changes or breaks. After "
    "writing, call check_model.";

/// Thrown for a failure of the protocol, as opposed to one of a tool.
struct Rejection {
  Fault fault;
  std::string message;
  Json data;
};

Json capabilities() {
  return Json::object({{"tools", Json::object()}});
}

Json supported_versions() {
  return std::vector<std::string>(revisions.begin(), revisions.end());
}

Json cacheable(Json result) {
  return std::move(result.set("ttlMs", cache_milliseconds).set("cacheScope", "private"));
}

}  // namespace

Json own_info() {
  return Json::object({{"name", "steelyard"}, {"version", version()}});
}

Json error_response(Json id, Fault fault, std::string message, Json data) {
  Json error = Json::object({{"code", std::to_underlying(fault)}, {"message", std::move(message)}});
  error.set_unless_blank("data", std::move(data));
  return Json::object({{"jsonrpc", "2.0"}, {"id", std::move(id)}, {"error", std::move(error)}});
}

Json unsupported_version(Json id, std::string_view requested) {
  return error_response(std::move(id), Fault::UnsupportedVersion, "Unsupported protocol version.",
                        Json::object({{"supported", supported_versions()}, {"requested", requested}}));
}

Json missing_envelope(Json id) {
  return error_response(std::move(id), Fault::InvalidParams,
                        fmt::format("`_meta` needs {} and {}.", version_key, capabilities_key));
}

Json id_of(const Json& message) {
  const Json& id = message["id"];
  return id.is_string() || id.is_number() ? id : Json();
}

bool is_modern(const Json& message) {
  return message["params"]["_meta"].find(version_key) || message["method"].text() == "server/discover";
}

bool lacks_envelope(const Json& message) {
  const Json& meta = message["params"]["_meta"];
  return is_modern(message) && (!meta[version_key].is_string() || !meta[capabilities_key].is_object());
}

void check_toolsets(const std::vector<std::string>& toolsets) {
  for (const std::string& toolset : toolsets) {
    if (!toolset.empty() && std::ranges::contains(operations(), toolset, &Operation::toolset)) continue;
    Suggestions suggestions(toolset);
    for (const Operation& operation : operations()) {
      if (!operation.toolset.empty()) suggestions.offer(operation.toolset);
    }
    throw suggestions.attach_to({"invalid_usage", fmt::format("No toolset is named '{}'.", toolset)});
  }
}

Server::Server(const Engine& engine, Ledger& ledger, const std::vector<std::string>& toolsets, Bounds bounds)
    : engine_(engine), ledger_(ledger), bounds_(bounds) {
  check_toolsets(toolsets);
  for (const Operation& operation : operations()) {
    if (!operation.is_in(toolsets)) continue;
    tools_.push_back(&operation);
    definitions_.push(Json::object({{"name", operation.name},
                                    {"description", operation.description},
                                    {"inputSchema", operation.input_schema(false)},
                                    {"annotations", Json::object({{"readOnlyHint", !operation.writes}})}}));
  }
}

Json Server::handle(const Json& message, const Exchange& exchange) const {
  if (!message.is_array()) return handle_one(message, exchange);
  if (message.items().empty() || message.items().size() > max_batch) {
    return error_response({}, Fault::InvalidRequest, fmt::format("A batch holds 1 to {} messages.", max_batch));
  }
  Json responses;
  std::size_t bytes = 0;
  for (const Json& item : message.items()) {
    Json response = bytes > max_batch_bytes && item.find("id")
                        ? error_response(id_of(item), Fault::InvalidRequest,
                                         fmt::format("The batch's results are over {} MiB. Send this by itself.",
                                                     max_batch_bytes >> 20))
                        : handle_one(item, exchange);
    for (const Json& block : response["result"]["content"].items()) bytes += block["text"].text().size();
    if (!response.is_null()) responses.push(std::move(response));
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
  Json id = id_of(message);
  const Json& method = message["method"];
  const Json& params = message["params"];
  // We send no requests, so a response is to nothing.
  if (method.is_null() && (message.find("result") || message.find("error"))) return {};
  if (message["jsonrpc"] != "2.0" || !method.is_string() || (id.is_null() && message.find("id"))) {
    return error_response(
        id, Fault::InvalidRequest,
        R"(A request is an object with "jsonrpc": "2.0", a `method`, and a string or number as `id`.)");
  }
  if (id.is_null()) return {};
  if (!params.is_object() && !params.is_null()) {
    return error_response(id, Fault::InvalidParams, "`params` must be an object.");
  }
  if (const Json& asked = params["_meta"][version_key]; asked.is_string() && asked.text() != revisions.front()) {
    return unsupported_version(id, asked.text());
  }
  if (lacks_envelope(message)) return missing_envelope(id);

  try {
    const bool modern = is_modern(message);
    Json result = dispatch(method.text(), params, modern, exchange);
    if (modern) result.set("resultType", "complete");
    Json response;
    response.set("jsonrpc", "2.0").set("id", std::move(id)).set("result", std::move(result));
    return response;
  } catch (Rejection& rejection) {
    return error_response(id, rejection.fault, std::move(rejection.message), std::move(rejection.data));
  }
}

Json Server::dispatch(std::string_view method, const Json& params, bool modern, const Exchange& exchange) const {
  if (method == "tools/call") return call_tool(params, exchange);
  if (method == "tools/list") {
    Json list = Json::object({{"tools", definitions_for(*exchange.caller)}});
    return modern ? cacheable(std::move(list)) : list;
  }
  if (method == "server/discover") return discover();
  if (method == "initialize" && !modern) return initialize(params);
  if (method == "ping" && !modern) return Json::object();
  throw Rejection{Fault::MethodNotFound, fmt::format("There is no method '{}'.", excerpt(method))};
}

Json Server::initialize(const Json& params) const {
  const std::span<const std::string_view> with_handshake = std::span(revisions).subspan(1);
  const std::string_view requested = params["protocolVersion"].text();
  return Json::object(
      {{"protocolVersion", std::ranges::contains(with_handshake, requested) ? requested : with_handshake.front()},
       {"capabilities", capabilities()},
       {"serverInfo", own_info()},
       {"instructions", instructions()}});
}

Json Server::discover() const {
  return cacheable(Json::object({{"supportedVersions", supported_versions()},
                                 {"capabilities", capabilities()},
                                 {"instructions", instructions()},
                                 {"_meta", Json::object({{std::string(server_info_key), own_info()}})}}));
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
  Bounds bounds = bounds_;
  if (bounds.max_chars) bounds.max_chars = std::min(*bounds.max_chars, exchange.max_chars);
  const Call call{engine_, params["arguments"], *exchange.caller, bounds, {exchange.cancellation}};
  const Reply reply = ledger_.invoke(*tool, call, exchange.arrival);

  // There is no structuredContent: clients would read its long decimals as doubles.
  Json text;
  text.set("type", "text").set("text", reply.body.dump());
  Json content;
  content.push(std::move(text));
  Json result;
  result.set("content", std::move(content)).set("isError", !reply.error_code.empty());
  return result;
}

Json Server::definitions_for(const Caller& caller) const {
  if (!is_under_policy(engine_, caller)) return definitions_;
  Json offered = Json::array();
  for (std::size_t i = 0; i < tools_.size(); ++i) {
    if (!tools_[i]->bypasses_policies) offered.push(definitions_.items()[i]);
  }
  return offered;
}

const Operation* Server::tool_named(std::string_view name) const {
  const auto found = std::ranges::find(tools_, name, &Operation::name);
  return found == tools_.end() ? nullptr : *found;
}

std::string Server::instructions() const {
  std::string text(tool_named("plan") ? guided_guidance : guidance);
  if (tool_named("read_query")) {
    const bool has_metrics = tool_named("plan") || tool_named("run_query");
    text = has_metrics ? fmt::format("{} Only where no metric fits: {}", text, database_guidance) : database_guidance;
  }
  if (tool_named("read_model")) {
    const bool has_others = tool_named("plan") || tool_named("run_query") || tool_named("read_query");
    text = has_others ? fmt::format("{} {}", text, architect_guidance) : architect_guidance;
  }
  if (!engine_.has_model()) return text;
  const std::shared_ptr<const Snapshot> snapshot = engine_.snapshot();
  for (const std::string_view own : {snapshot->model->description, snapshot->model->ai.instructions}) {
    if (!own.empty()) text.append("\n").append(excerpt(own, 2'000));
  }
  return text;
}

}  // namespace steelyard::mcp
