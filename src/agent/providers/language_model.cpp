#include "agent/providers/language_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>

#include "base/document.h"
#include "base/secrets.h"
#include "base/text.h"
#include "warehouse/interruption.h"
#include "warehouse/web/sse.h"

namespace steelyard::agent {
namespace {

using namespace std::chrono_literals;

/// English takes about four. SQL, JSON and other scripts take fewer.
constexpr std::size_t bytes_per_token = 3;
constexpr std::size_t max_refusal_bytes = std::size_t{1} << 20;
constexpr std::size_t max_stream_bytes = std::size_t{256} << 20;
/// A shorter key is a placeholder for a local server, and may well be an ordinary word.
constexpr std::size_t least_key_bytes = 12;
constexpr std::chrono::milliseconds longest_back_off = 30s;

std::size_t prompt_bytes_of(const ModelSettings& settings) {
  const std::int64_t reply = settings.max_tokens.value_or(std::min<std::int64_t>(8192, settings.context_tokens / 4));
  return bytes_per_token * (settings.context_tokens - std::min(reply, settings.context_tokens / 2));
}

std::string author_of(const ModelSettings& settings) {
  return settings.model + std::string(settings.wire->path);
}

/// No code for this is shared by OpenAI, vLLM, Anthropic and llama.cpp.
bool says_too_long(std::string_view said) {
  constexpr std::array marks = {"context length", "context window", "context size", "context limit",
                                "prompt is too long"};
  return std::ranges::any_of(marks, [text = to_lower(said)](const char* mark) { return text.contains(mark); });
}

/// The status that an error inside a stream would have had before it.
std::int64_t status_of(const Json& error) {
  if (const std::int64_t code = error["code"].integer().value_or(0); code >= 400 && code < 600) return code;
  return error["type"] == "invalid_request_error" ? 400 : 500;
}

/// Less by up to a quarter, so that those who failed together don't return together.
std::chrono::milliseconds back_off_before(std::int64_t retry, std::chrono::milliseconds first) {
  const std::chrono::milliseconds full = std::min(first * (std::int64_t{1} << retry), longest_back_off);
  return full - full * (std::random_device()() % 256) / 1024;
}

/// Reading a finished reply to its very end keeps the connection for the next one.
void drain(HttpStream& stream) {
  try {
    stream.rest(within(200ms), max_refusal_bytes);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next request connects afresh.
  }
}

}  // namespace

LanguageModel::LanguageModel(ModelSettings settings)
    : settings_(std::move(settings)), prompt_bytes_(prompt_bytes_of(settings_)) {}

Completion LanguageModel::complete(const Prompt& prompt, const TextSink& show, const RetryNotice& notice,
                                   const std::stop_token& cancellation) {
  const HttpRequest request = request_for(prompt);
  for (std::int64_t retry = 0;; ++retry) {
    try {
      return attempt(request, show, cancellation);
    } catch (const Error& error) {
      if (error.code != "model_unavailable" || retry == settings_.retries) throw;
      const auto wait = std::max(back_off_before(retry, settings_.back_off), std::exchange(asked_wait_, 0ms));
      notice(error, wait);
      pause(wait, {cancellation});
    }
  }
}

HttpRequest LanguageModel::request_for(const Prompt& prompt) const {
  Json body = settings_.wire->body(settings_, prompt);
  for (const Json::Member& parameter : settings_.parameters.members()) {
    if (parameter.value.is_null()) {
      body.erase(parameter.key);
    } else {
      body.set(parameter.key, parameter.value);
    }
  }
  // A query, such as Azure's api-version, stays at the end.
  std::string url = settings_.base_url;
  url.insert(std::min(url.find('?'), url.size()), settings_.wire->path);

  HttpRequest request{"POST", std::move(url), settings_.wire->headers(settings_), body.dump()};
  request.body.pop_back();
  request.body += R"(,"messages":[)";
  settings_.wire->write_messages(request.body, prompt, author_of(settings_));
  request.body += "]}";
  request.headers.emplace_back("Content-Type", "application/json");
  for (const auto& header : settings_.headers) {
    std::erase_if(request.headers, [&](const auto& ours) { return to_lower(ours.first) == to_lower(header.first); });
    request.headers.push_back(header);
  }
  return request;
}

Completion LanguageModel::attempt(const HttpRequest& request, const TextSink& show,
                                  const std::stop_token& cancellation) {
  if (!client_) client_.emplace(settings_.title, settings_.base_url);
  try {
    HttpStream stream = client_->open(request, patiently(cancellation));
    if (stream.is_ok()) return read(stream, show, cancellation);
    asked_wait_ = stream.retry_after();
    throw failure(stream.status(), message_in(stream.rest(patiently(cancellation), max_refusal_bytes)));
  } catch (const Error& error) {
    if (error.code == "timeout") {
      throw Error("model_unavailable",
                  fmt::format("{} sent nothing for {} s.", settings_.title,
                              std::chrono::duration<double>(settings_.patience).count()),
                  "If it is only slow, raise its `timeout`.");
    }
    if (error.code != "unreachable" && error.code != "http_error") throw;
    throw Error("model_unavailable", error.message, "Check its `base_url`, and that its server is running.");
  }
}

Completion LanguageModel::read(HttpStream& stream, const TextSink& show, const std::stop_token& cancellation) const {
  const auto is_no_stream = [&](std::string_view what) {
    return Error("model_error", fmt::format("{} answered with {}.", settings_.title, what),
                 "Check its `type` and its `base_url`.");
  };
  if (const std::string type = to_lower(stream.header("Content-Type"));
      type.contains("html") || type.contains("/json")) {
    throw is_no_stream(fmt::format("{}, not a stream of events", excerpt(type)));
  }
  SseParser events;
  std::size_t bytes = 0;
  bool is_over = false;
  const NextEvent next = [&]() -> std::optional<Json> {
    std::optional<SseEvent> event;
    if (!is_over) event = events.next(stream, patiently(cancellation));
    if (!event || event->data == "[DONE]") return std::nullopt;
    bytes += event->data.size() + 1;
    if (bytes > max_stream_bytes) throw is_no_stream("a stream that does not end");
    Json data;
    try {
      if (!event->data.empty()) data = parse_json(event->data);
    } catch (const Error&) {
      throw is_no_stream("an event that is not JSON");
    }
    if (!data["error"].is_blank()) throw failure(status_of(data["error"]), message_in({.body = event->data}));
    is_over = data["type"] == "message_stop";
    return data;
  };
  Completion completion = settings_.wire->read(next, [&](std::string_view text) {
    if (!text.empty()) show(text);
  });
  if (!completion.ending) throw Error("model_unavailable", settings_.title + " broke off in the middle of its reply.");
  drain(stream);
  if (!completion.message.original.is_null()) completion.message.author = author_of(settings_);
  return completion;
}

Interruption LanguageModel::patiently(const std::stop_token& cancellation) const {
  return {cancellation, std::chrono::steady_clock::now() + settings_.patience};
}

Error LanguageModel::failure(std::int64_t status, std::string said) const {
  redact(said);
  std::string message =
      fmt::format("{} answered HTTP {}{}{}", settings_.title, status, said.empty() ? "" : ": ", excerpt(said, 400));
  if (!message.ends_with('.')) message += '.';
  if (status == 408 || status == 409 || status == 429 || (status >= 500 && !says_too_long(said))) {
    return {"model_unavailable", message};
  }
  if (status == 413 || says_too_long(said)) return {"context_full", message, "Set its `context_window`, in tokens."};
  const bool is_unauthorized = status == 401 || status == 403;
  return {"model_error", message,
          is_unauthorized ? "Check its `api_key`."
          : status == 404 || status / 100 == 3
              ? "Check its `model` and its `base_url`, which for the type openai mostly ends in /v1."
              : ""};
}

void LanguageModel::redact(std::string& text) const {
  if (settings_.api_key.size() >= least_key_bytes) text = blotted(std::move(text), settings_.api_key);
}

}  // namespace steelyard::agent
