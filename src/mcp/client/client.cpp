#include "mcp/client/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/secrets.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "mcp/client/mirrors.h"
#include "mcp/protocol.h"
#include "warehouse/interruption.h"

namespace steelyard::mcp {
namespace {

constexpr std::size_t max_tools = 2'000;
constexpr int max_pages = 200;
constexpr int max_rounds = 10;
constexpr std::chrono::milliseconds pause_between_rounds{250};

std::vector<Json> listed_tools(Link& link, const Interruption& interruption) {
  std::vector<Json> tools;
  Json cursor;
  for (int page = 0; page < max_pages && tools.size() <= max_tools; ++page) {
    const Json response = link.request("tools/list", Json::object().set_unless_blank("cursor", cursor), interruption);
    // It has only prompts or resources.
    if (response["error"]["code"] == Json(std::to_underlying(Fault::MethodNotFound))) return {};
    if (response.find("error")) throw link.refusal("tools/list", response);
    tools.append_range(response["result"]["tools"].items());
    cursor = response["result"]["nextCursor"];
    if (cursor.is_blank() && tools.size() <= max_tools) return tools;
  }
  throw Error("result_too_large",
              fmt::format("The server lists over {} tools, or {} pages of them.", max_tools, max_pages));
}

void blot_strings(Json& value, const std::vector<std::string>& secrets) {
  if (value.is_string()) value = blotted(value.text(), secrets);
  for (Json& item : value.items()) blot_strings(item, secrets);
  for (Json::Member& member : value.members()) blot_strings(member.value, secrets);
}

std::string text_of_block(const Json& block) {
  const std::string& type = block["type"].text();
  const Json& content = type == "resource" ? block["resource"] : block;
  if (content["text"].is_string()) return content["text"].text();
  std::vector<std::string> facts;
  for (const char* key : {"name", "uri", "mimeType", "description"}) {
    if (!content[key].text().empty()) facts.push_back(excerpt(content[key].text(), 300));
  }
  return fmt::format("[{}, not shown: {}]", excerpt(type), join(facts, ", "));
}

}  // namespace

void Client::attempt(const std::stop_token& cancellation, const std::function<void(Link&, const Interruption&)>& work) {
  const Interruption interruption = {cancellation, std::chrono::steady_clock::now() + settings_.timeout};
  for (bool is_first = true;; is_first = false) {
    try {
      if (link_ && !link_->is_open()) link_.reset();
      if (!link_) link_ = std::make_unique<Link>(settings_, interruption);
      greeting_ = link_->greeting();
      greeting_.instructions = blotted(greeting_.instructions, settings_.secrets);
      work(*link_, interruption);
      return;
    } catch (const Error& error) {
      if (error.code == "cancelled") throw Error("cancelled", "The call was cancelled.");
      if (error.code == "timeout") {
        throw Error("timeout",
                    fmt::format("{} did not answer within {:g} s.", settings_.subject(),
                                std::chrono::duration<double>(settings_.timeout).count()),
                    "If it needs longer, raise its `timeout` in .mcp.json.");
      }
      // After any other failure, the two ends may no longer agree on where they are.
      if (error.code != "server_error") link_.reset();
      if (error.code != "session_expired" || !is_first) throw;
    }
  }
}

const Greeting& Client::greeting(const std::stop_token& cancellation) {
  attempt(cancellation, [](Link& /*link*/, const Interruption& /*interruption*/) {});
  return greeting_;
}

const std::vector<RemoteTool>& Client::list_tools(const std::stop_token& cancellation) {
  attempt(cancellation, [&](Link& link, const Interruption& interruption) {
    const std::vector<Json> listed = listed_tools(link, interruption);
    tools_.clear();
    for (const Json& tool : listed) {
      const std::string& name = tool["name"].text();
      Json schema = tool["inputSchema"].is_object() ? tool["inputSchema"] : Json::object();
      if (name.empty() || !settings_.offers(name) || std::ranges::contains(tools_, name, &RemoteTool::name) ||
          (link.mirrors_arguments() && !mirrors_in(schema))) {
        continue;
      }
      tools_.push_back({name,
                        blotted(tool[tool.find("description") ? "description" : "title"].text(), settings_.secrets),
                        std::move(schema.set("type", "object"))});
    }
  });
  return tools_;
}

const RemoteTool& Client::tool_named(const std::string& name) const {
  const auto found = std::ranges::find(tools_, name, &RemoteTool::name);
  if (found != tools_.end()) return *found;
  throw Suggestions(name, tools_ | std::views::transform(&RemoteTool::name))
      .attach_to({"unknown_mcp_tool", fmt::format("{} has no tool '{}'.", settings_.subject(), excerpt(name))});
}

Json Client::call(const std::string& tool, const Json& arguments, const std::stop_token& cancellation) {
  if (!settings_.offers(tool)) {
    throw Error("forbidden",
                fmt::format("{} has a `tool_filter` that rules out '{}'.", settings_.subject(), excerpt(tool)));
  }
  if (!std::ranges::contains(tools_, tool, &RemoteTool::name)) list_tools(cancellation);
  HeaderList headers = mirrored(mirrors_in(tool_named(tool).schema).value_or(std::vector<Mirror>()), arguments);
  headers.emplace_back("Mcp-Name", header_value(tool));

  Json result;
  attempt(cancellation, [&](Link& link, const Interruption& interruption) {
    for (int round = 1;; ++round) {
      Json params = Json::object({{"name", tool}, {"arguments", arguments}});
      if (const Json* state = result.find("requestState")) params.set("requestState", *state);
      const Json response = link.request("tools/call", std::move(params), interruption,
                                         link.mirrors_arguments() ? headers : HeaderList());
      if (response.find("error")) throw link.refusal("tools/call", response);
      result = response["result"];
      if (result["resultType"] != "input_required") return;
      // With no question in it, it only asks to be called again with its state.
      if (!result["inputRequests"].is_blank() || round == max_rounds) {
        throw Error("server_error",
                    fmt::format("{} wants input for '{}' that this client can't give.", settings_.subject(), tool));
      }
      pause(pause_between_rounds, interruption);
    }
  });
  blot_strings(result, settings_.secrets);
  return result;
}

std::string text_of_result(const Json& result) {
  std::vector<std::string> parts;
  for (const Json& block : result["content"].items()) parts.push_back(text_of_block(block));
  const bool has_text =
      std::ranges::any_of(result["content"].items(), [](const Json& block) { return block["type"] == "text"; });
  if (!has_text && !result["structuredContent"].is_null()) parts.push_back(result["structuredContent"].dump());
  return join(parts, "\n");
}

}  // namespace steelyard::mcp
