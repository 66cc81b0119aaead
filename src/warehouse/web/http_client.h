// Requests to a warehouse's HTTP API, through libcurl.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "warehouse/connection.h"
#include "warehouse/endpoint.h"
#include "warehouse/failure.h"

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

/// Keeps its connections open, follows no redirect, and never shows a URL, which may be a credential.
/// Used by one thread at a time.
class HttpClient {
 public:
  /// Takes what it can from the front of the body so far. False says that no more is wanted.
  using Consumer = std::function<bool(std::string& body)>;

  /// `engine` names the warehouse in errors.
  HttpClient(std::string engine, Endpoint endpoint, int port);
  ~HttpClient();

  /// Tries again a few times while the server is too busy, so a request must be safe to repeat.
  /// A successful response's body goes to `consume` as it comes.
  HttpResponse send(const HttpRequest& request, const Interruption& interruption, const Consumer& consume = {});

  /// The body of a successful response as JSON. Refuses any other response.
  Json json_of(const HttpResponse& response) const;
  /// For a response that is not a success.
  Error failure(const HttpResponse& response) const;
  Error failure(Cause cause, std::string_view said) const { return warehouse_failure(engine_, cause, said); }

 private:
  class Transfer;

  std::string engine_;
  Endpoint endpoint_;
  std::string origin_;
  /// A libcurl multi handle, which holds the open connections.
  void* transfers_;
};

}  // namespace steelyard
