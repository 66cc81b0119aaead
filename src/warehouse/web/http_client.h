// Requests to a warehouse's API or another HTTP service, through libcurl.
#pragma once

#include <chrono>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "warehouse/endpoint.h"
#include "warehouse/failure.h"
#include "warehouse/interruption.h"

namespace steelyard {

struct HttpRequest {
  const char* method = "GET";
  /// A path on the client's own server, or a whole URL.
  std::string target;
  /// Names and values. One with an empty value is not sent.
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
};

struct HttpResponse {
  long status = 0;
  std::string body;

  bool is_ok() const { return status / 100 == 2; }
};

/// The message in the body of a refusal, wherever the services put it.
std::string message_in(const HttpResponse& response);

/// `a=1&b=2`, less the pairs with an empty value.
std::string url_encoded(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs);

class HttpTransfer;

/// A response whose headers have come, and whose body is read as it arrives. Dropping it early closes the connection.
class HttpStream {
 public:
  explicit HttpStream(std::unique_ptr<HttpTransfer> transfer);
  HttpStream(HttpStream&& other) noexcept;
  HttpStream& operator=(HttpStream&& other) noexcept;
  ~HttpStream();

  long status() const;
  bool is_ok() const { return status() / 100 == 2; }
  /// Empty where there is none.
  std::string header(const char* name) const;
  /// How long the server asks to be left alone: a minute at most, and zero if it does not say.
  std::chrono::seconds retry_after() const;

  /// Waits for more of the body. Empty at its end; a connection that breaks before that is thrown. After an
  /// interruption it may be called again.
  std::string read(const Interruption& interruption);
  /// The status and the rest of the body. Refuses one of over `max_bytes` as `result_too_large`.
  HttpResponse rest(const Interruption& interruption, std::size_t max_bytes);

 private:
  std::unique_ptr<HttpTransfer> transfer_;
};

/// Keeps its connections open, follows no redirect, and never shows a URL, which may be a credential.
/// Used by one thread at a time, for one request at a time.
class HttpClient {
 public:
  /// Takes what it can from the front of the body so far. False says that no more is wanted.
  using Consumer = std::function<bool(std::string& body)>;

  /// For what a profile leaves out. With no host here, it must name one.
  struct Defaults {
    std::string host;
    int plain_port = 443;
    int tls_port = 443;
  };

  /// `engine` names the warehouse in errors.
  HttpClient(std::string engine, const Profile& profile, const Defaults& defaults);
  /// For a service that is no warehouse, at the origin of `url`. `name` starts the sentence of its errors, whose codes
  /// are `invalid_url`, `unreachable` and `http_error`.
  HttpClient(const std::string& name, std::string_view url);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// `scheme://host:port`.
  const std::string& origin() const { return origin_; }
  /// Whether requests go over TLS, or stay on this machine.
  bool is_private() const { return endpoint_.tls != Tls::Disable || endpoint_.is_this_machine(); }

  /// Sends a request once, and waits for the headers of its response. The client must outlive the stream.
  HttpStream open(HttpRequest request, const Interruption& interruption);

  /// Tries again a few times while the server is too busy, so a request must be safe to repeat.
  /// A successful response's body goes to `consume` as it comes.
  HttpResponse send(const HttpRequest& request, const Interruption& interruption, const Consumer& consume = {});

  /// The body of a successful response as JSON. Refuses any other response.
  Json json_of(const HttpResponse& response) const;
  /// For a response that is not a success.
  Error failure(const HttpResponse& response) const;
  Error failure(Cause cause, std::string_view said) const;

 private:
  friend class HttpTransfer;

  std::string engine_;
  Endpoint endpoint_;
  std::string origin_;
  bool is_warehouse_ = true;
  /// A libcurl multi handle, which holds the open connections.
  void* transfers_;
};

}  // namespace steelyard
