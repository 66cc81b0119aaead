// Streamable HTTP: each message is a post, whose response is one message or a stream of them.
#include <fmt/format.h>

#include <optional>
#include <utility>

#include "base/text.h"
#include "mcp/client/site.h"
#include "warehouse/interruption.h"
#include "warehouse/web/sse.h"

namespace steelyard::mcp {
namespace {

constexpr std::chrono::milliseconds usual_retry{250};
constexpr std::chrono::seconds time_to_part{1};

class HttpTransport final : public Transport {
 public:
  explicit HttpTransport(const ServerSettings& settings)
      : settings_(settings), requests_(settings), asides_(settings) {}

  ~HttpTransport() override {
    try {
      if (!session_.empty()) asides_.open(request_of("DELETE"), within(time_to_part));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the server forgets an idle session by itself.
    }
  }

  void send(const Json& message, const HeaderList& headers, const Interruption& interruption) override {
    headers_ = headers;
    HttpRequest request = request_of("POST");
    request.headers.emplace_back("Content-Type", "application/json");
    request.body = message.dump();
    if (!is_request(message)) {
      HttpStream acknowledgement = asides_.open(std::move(request), interruption);
      if (!acknowledgement.is_ok()) throw asides_.refusal(acknowledgement.rest(interruption, max_server_message_bytes));
      return;
    }
    abandon();
    HttpStream stream = requests_.open(std::move(request), interruption);
    if (message["method"] == "initialize" && stream.is_ok()) session_ = stream.header("Mcp-Session-Id");
    if (stream.is_ok() && is_event_stream(stream)) {
      stream_ = std::move(stream);
    } else {
      reply_ = reply_in(stream.rest(interruption, max_server_message_bytes), message["id"]);
    }
  }

  Json receive(const Interruption& interruption) override {
    if (!reply_.is_null()) return std::exchange(reply_, {});
    while (stream_) {
      const std::optional<SseEvent> event = next_event(*stream_, interruption);
      if (!event) resume(interruption);
      if (event && event->name == "message" && !trim(event->data).empty()) {
        return server_message(event->data, settings_);
      }
    }
    throw Error("server_exited", fmt::format("{} ended its response before it answered.", settings_.subject()));
  }

  void abandon() override {
    stream_.reset();
    events_ = {};
    reply_ = {};
    last_event_.clear();
  }

 private:
  HttpRequest request_of(const char* method) const {
    HttpRequest request = {method, requests_.path(), headers_};
    request.headers.emplace_back("Accept", "application/json, text/event-stream");
    request.headers.emplace_back("Mcp-Session-Id", session_);
    return request;
  }

  /// A refusal that holds an error of JSON-RPC counts as the response, whatever id it has.
  Json reply_in(const HttpResponse& response, const Json& id) {
    if (response.is_ok()) return server_message(response.body, settings_);
    // It should be a 404, but many servers say 400.
    if (!session_.empty() &&
        (response.status == 404 || (response.status == 400 && to_lower(response.body).contains("session")))) {
      session_.clear();
      throw Error("session_expired", fmt::format("{} has ended the session.", settings_.subject()));
    }
    if ((response.status == 400 || response.status == 404) && response.body.contains(R"("jsonrpc")")) {
      if (Json reply = server_message(response.body, settings_); reply["error"].is_object()) return reply.set("id", id);
    }
    throw requests_.refusal(response);
  }

  /// Nothing where the stream has ended or broken.
  std::optional<SseEvent> next_event(HttpStream& stream, const Interruption& interruption) {
    try {
      return events_.next(stream, interruption);
    } catch (const Error& error) {
      if (error.code != "unreachable") throw;
      return std::nullopt;
    }
  }

  /// A server whose events have ids may hang up, and send the rest when it is asked again.
  void resume(const Interruption& interruption) {
    stream_.reset();
    const SseParser ended = std::exchange(events_, {});
    if (!ended.last_id().empty()) last_event_ = ended.last_id();
    retry_ = ended.retry().value_or(retry_);
    if (last_event_.empty()) return;
    pause(retry_, interruption);
    HttpRequest request = request_of("GET");
    request.headers.emplace_back("Last-Event-ID", last_event_);
    HttpStream stream = requests_.open(std::move(request), interruption);
    if (stream.is_ok() && is_event_stream(stream)) stream_ = std::move(stream);
  }

  const ServerSettings& settings_;
  Site requests_;
  /// For what is sent while a response is being read.
  Site asides_;
  std::string session_;
  /// Those of the latest message.
  HeaderList headers_;

  Json reply_;
  std::optional<HttpStream> stream_;
  SseParser events_;
  std::string last_event_;
  std::chrono::milliseconds retry_ = usual_retry;
};

}  // namespace

std::unique_ptr<Transport> http_transport(const ServerSettings& settings) {
  return std::make_unique<HttpTransport>(settings);
}

}  // namespace steelyard::mcp
