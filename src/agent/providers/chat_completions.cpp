// OpenAI's Chat Completions.
#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <ranges>

#include "agent/providers/wire.h"

namespace steelyard::agent {
namespace {

Json chat_reply(const Message& message) {
  Json calls;
  for (const ToolCall& call : message.calls) {
    const Json function = Json::object({{"name", call.name}, {"arguments", call.parsed_or_empty().dump()}});
    calls.push(Json::object({{"id", call.id}, {"type", "function"}, {"function", function}}));
  }
  Json reply = Json::object({{"role", "assistant"}, {"content", message.text}});
  reply.set_unless_blank("tool_calls", std::move(calls));
  return reply;
}

Json chat_message(const Message& message, const std::string& author) {
  if (message.role == Message::Role::Assistant) {
    return message.author == author ? message.original : chat_reply(message);
  }
  Json written;
  written.set("role", message.role == Message::Role::User ? "user" : "tool")
      .set_unless_blank("tool_call_id", message.call_id)
      .set("content", message.text);
  return written;
}

void write_chat(std::string& out, const Prompt& prompt, const std::string& author) {
  Json::object({{"role", "system"}, {"content", prompt.system}}).dump_to(out);
  for (const Message& message : prompt.messages) {
    if (message.as_sent.empty()) message.as_sent = chat_message(message, author).dump();
    out.append(",").append(message.as_sent);
  }
}

Json chat_body(const ModelSettings& settings, const Prompt& prompt) {
  Json tools;
  for (const Tool& tool : prompt.tools) {
    Json function = Json::object({{"name", tool.name}, {"description", tool.description}});
    function.set("parameters", tool.schema);
    tools.push(Json::object({{"type", "function"}}));
    tools.items().back().set("function", std::move(function));
  }
  Json body = Json::object(
      {{"model", settings.model}, {"stream", true}, {"stream_options", Json::object({{"include_usage", true}})}});
  if (settings.max_tokens) {
    // OpenAI's reasoning models refuse the older name, and many other servers know only that one.
    const bool is_openai = settings.base_url.starts_with("https://api.openai.com/");
    body.set(is_openai ? "max_completion_tokens" : "max_tokens", *settings.max_tokens);
  }
  body.set_unless_blank("tools", std::move(tools));
  return body;
}

std::vector<std::pair<std::string, std::string>> chat_headers(const ModelSettings& settings) {
  return {{"Authorization", settings.api_key.empty() ? "" : "Bearer " + settings.api_key}};
}

class ChatReader {
 public:
  explicit ChatReader(const TextSink& show) : show_(show) {}

  void take(const Json& chunk) {
    if (const Json& usage = chunk["usage"]; usage.is_object()) {
      done_.usage = {usage["prompt_tokens"].integer().value_or(0), usage["completion_tokens"].integer().value_or(0)};
    }
    for (const Json& choice : chunk["choices"].items() | std::views::take(1)) {
      const Json& delta = choice["delta"];
      for (const char* key : {"content", "refusal"}) {
        done_.message.text += delta[key].text();
        show_(delta[key].text());
      }
      reasoning_ += delta["reasoning_content"].text();
      for (const Json& fragment : delta["tool_calls"].items()) take_fragment(fragment);
      if (const std::string& reason = choice["finish_reason"].text(); !reason.empty()) {
        using enum Completion::Ending;
        done_.ending = reason == "length" ? OutOfTokens : reason == "content_filter" ? Withheld : Whole;
      }
    }
  }

  Completion finish() && {
    std::vector<ToolCall>& calls = done_.message.calls;
    for (const Draft& draft : drafts_) {
      const bool needs_id = draft.call.id.empty() || std::ranges::contains(calls, draft.call.id, &ToolCall::id);
      calls.push_back(draft.call);
      if (needs_id) calls.back().id = fmt::format("call_{:08x}", std::random_device()());
    }
    if (!calls.empty()) keep_thinking();
    return std::move(done_);
  }

 private:
  struct Draft {
    Json index;
    ToolCall call;
    /// Where Gemini puts the signature of its thinking.
    Json extra;
  };

  /// Some servers give every call the same index, or none, so a new id starts a new call too.
  void take_fragment(const Json& fragment) {
    const std::string& id = fragment["id"].text();
    auto latest_first = drafts_ | std::views::reverse;
    const auto known = std::ranges::find(latest_first, fragment["index"], &Draft::index);
    const bool is_new = known == latest_first.end() || (!id.empty() && id != known->call.id);
    Draft& draft = is_new ? drafts_.emplace_back(fragment["index"], ToolCall{id}) : *known;
    const Json& function = fragment["function"];
    if (draft.call.name.empty()) draft.call.name = function["name"].text();
    draft.call.arguments +=
        function["arguments"].is_object() ? function["arguments"].dump() : function["arguments"].text();
    if (const Json* extra = fragment.find("extra_content")) draft.extra = *extra;
  }

  /// Reasoning models need their thinking back with the results of their calls.
  void keep_thinking() {
    const Json plain = chat_reply(done_.message);
    Json reply = plain;
    reply.set_unless_blank("reasoning_content", reasoning_);
    for (auto&& [written, draft] : std::views::zip(reply.find("tool_calls")->items(), drafts_)) {
      written.set_unless_blank("extra_content", draft.extra);
    }
    if (reply != plain) done_.message.original = std::move(reply);
  }

  const TextSink& show_;
  Completion done_;
  std::string reasoning_;
  std::vector<Draft> drafts_;
};

Completion read_chat(const NextEvent& next, const TextSink& show) {
  ChatReader reader(show);
  while (const std::optional<Json> chunk = next()) reader.take(*chunk);
  return std::move(reader).finish();
}

}  // namespace

const Wire chat_completions = {"/chat/completions", chat_body, write_chat, chat_headers, read_chat};

}  // namespace steelyard::agent
