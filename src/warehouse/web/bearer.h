// Requests that carry an OAuth access token.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "warehouse/web/http_client.h"

namespace steelyard {

/// Gets a token when it has none, shortly before it expires, and once more when it is refused.
class BearerClient {
 public:
  /// The request to a token endpoint, but for its Content-Type.
  using Grant = std::function<HttpRequest()>;

  /// A `token` that is given is used as it is, and `grant` never.
  BearerClient(HttpClient& http, std::string token, Grant grant);

  /// A null `body` makes it a GET.
  HttpResponse send(std::string path, const Json& body, const Interruption& interruption);

 private:
  void renew(const Interruption& interruption);

  HttpClient& http_;
  std::string token_;
  Grant grant_;
  std::chrono::steady_clock::time_point renewal_;
};

}  // namespace steelyard
