#include "warehouse/web/bearer.h"

namespace steelyard {

using Clock = std::chrono::steady_clock;

BearerClient::BearerClient(HttpClient& http, std::string token, Grant grant)
    : http_(http), token_(std::move(token)), grant_(token_.empty() ? std::move(grant) : nullptr) {}

HttpResponse BearerClient::send(std::string path, const Json& body, const Interruption& interruption) {
  HttpRequest request = {body.is_null() ? "GET" : "POST", std::move(path), {}, body.is_null() ? "" : body.dump()};
  const auto attempt = [&] {
    request.headers = {{"Authorization", "Bearer " + token_}, {"Content-Type", "application/json"}};
    return http_.send(request, interruption);
  };
  if (grant_ && Clock::now() >= renewal_) renew(interruption);
  HttpResponse response = attempt();
  if (response.status != 401 || !grant_) return response;
  renew(interruption);
  return attempt();
}

void BearerClient::renew(const Interruption& interruption) {
  HttpRequest request = grant_();
  request.headers.emplace_back("Content-Type", "application/x-www-form-urlencoded");
  const HttpResponse response = http_.send(request, interruption);
  // OAuth refuses a bad grant with 400.
  if (response.status == 400) throw http_.failure(Cause::Authentication, message_in(response));
  const Json granted = http_.json_of(response);
  token_ = granted["access_token"].text();
  renewal_ =
      Clock::now() + std::chrono::seconds(granted["expires_in"].integer().value_or(3600)) - std::chrono::minutes(1);
}

}  // namespace steelyard
