#include "http/gate.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/document.h"
#include "base/names.h"
#include "base/text.h"

namespace steelyard::http {
namespace {

/// Its time depends on the length of `presented` alone. `secret` must not be empty.
bool matches(std::string_view presented, std::string_view secret) {
  volatile std::size_t difference = presented.size() ^ secret.size();
  for (std::size_t i = 0; i < presented.size(); ++i) {
    difference = difference | static_cast<unsigned char>(presented[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

std::string_view presented_key(const Request& request) {
  constexpr std::string_view scheme = "bearer ";
  if (const std::string_view key = request.header("X-API-Key"); !key.empty()) return key;
  const std::string_view authorization = request.header("Authorization");
  return same_name(authorization.substr(0, scheme.size()), scheme) ? trim(authorization.substr(scheme.size())) : "";
}

std::string_view without_port(std::string_view host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
}

bool is_address(const std::string& name) {
  in6_addr ignored{};
  return inet_pton(AF_INET, name.c_str(), &ignored) == 1 || inet_pton(AF_INET6, name.c_str(), &ignored) == 1;
}

bool lists(const std::vector<std::string>& allowed, std::string_view name) {
  return std::ranges::any_of(allowed, [&](const std::string& one) { return one == "*" || same_name(one, name); });
}

Json attributes_in(std::string_view header) {
  try {
    Json attributes = header.empty() ? Json::object() : parse_json(header);
    if (are_attributes(attributes)) return attributes;
    throw Error("bad_request", "It holds something else.");
  } catch (const Error& error) {
    throw Error("bad_request",
                "X-Steelyard-Attributes must be a JSON object of values, or of lists of values. " + error.message);
  }
}

}  // namespace

Gate::Gate(GateOptions options, bool is_on_loopback) : options_(std::move(options)), is_on_loopback_(is_on_loopback) {
  load_keys();
}

void Gate::load_keys() {
  std::vector<ApiKey> keys = options_.keys_file.empty() ? std::vector<ApiKey>() : read_api_keys(options_.keys_file);
  std::erase_if(keys, [](const ApiKey& key) { return key.secret.empty(); });
  // On an open server, everyone has this one.
  if (!options_.token.empty() || !asks_for_key()) keys.push_back({.secret = options_.token});
  keys_.store(std::make_shared<const std::vector<ApiKey>>(std::move(keys)));
}

void Gate::check_source(const Request& request) const {
  const std::string_view host = request.header("Host");
  if (host.empty()) throw Error("bad_request", "The request has no Host header.");
  if (!allows_host(host)) {
    throw Error("forbidden", fmt::format("This server does not answer to the name '{}'.", excerpt(without_port(host))),
                "Its operator can add the name with --allowed-hosts.");
  }
  const std::string_view origin = request.header("Origin");
  if (origin.empty() || lists(options_.allowed_origins, origin)) return;
  if (!origin.contains("://") || !same_name(origin.substr(origin.find("://") + 3), host)) {
    throw Error("forbidden", fmt::format("Pages from '{}' may not call this server.", excerpt(origin)),
                "Its operator can add the origin with --allowed-origins.");
  }
}

bool Gate::allows_host(std::string_view host) const {
  const std::string name = to_lower(without_port(host));
  if (name == "127.0.0.1" || name == "localhost" || name == "::1") return true;
  // Rebinding takes a name, so an address is safe.
  return lists(options_.allowed_hosts, name) || lists(options_.allowed_hosts, host) ||
         (!is_on_loopback_ && is_address(name));
}

Pass Gate::identify(const Request& request) const {
  const std::shared_ptr<const ApiKey> key = key_for(presented_key(request));
  const std::string_view user = request.header("X-Steelyard-User");
  const std::string_view roles = request.header("X-Steelyard-Roles");
  const std::string_view attributes = request.header("X-Steelyard-Attributes");
  if (user.empty() && roles.empty() && attributes.empty()) return {key, {key, &key->caller}};

  // To ignore them would answer with the key's own view, which may be the wider one.
  if (!key->is_trusted_proxy) {
    throw Error("forbidden", "Only a key that is marked as a trusted proxy may send X-Steelyard- headers.");
  }
  if (user.empty()) throw Error("bad_request", "Roles and attributes need X-Steelyard-User to say whose they are.");
  const std::vector<std::string_view> names = split(roles, ",");
  return {key, std::make_shared<const Caller>(std::string(user), std::vector<std::string>(names.begin(), names.end()),
                                              attributes_in(attributes))};
}

std::shared_ptr<const ApiKey> Gate::key_for(std::string_view presented) const {
  const std::shared_ptr<const std::vector<ApiKey>> keys = keys_.load();
  if (!asks_for_key()) return {keys, keys->data()};
  const ApiKey* found = nullptr;
  for (const ApiKey& key : *keys) {
    if (matches(presented, key.secret)) found = &key;
  }
  if (found) return {keys, found};
  throw Error("unauthorized", presented.empty() ? "The request has no key." : "The request's key is not known.",
              "Send one as `Authorization: Bearer KEY` or `X-API-Key: KEY`.");
}

std::optional<Response> Gate::throttle(const ApiKey& key, std::int64_t requests, std::int64_t paid) {
  constexpr Clock::duration minute = std::chrono::minutes(1);
  const std::optional<std::int64_t> limit = key.rate_limit ? key.rate_limit : options_.rate_limit;
  if (!limit) return std::nullopt;
  if (requests > *limit) {
    throw Error("bad_request", fmt::format("The batch is over this key's {} requests a minute.", *limit),
                "Send smaller batches.");
  }

  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  Clock::time_point& repaid = repaid_[key.caller.name];
  const Clock::time_point repaid_with_these = std::max(repaid, now) + minute / *limit * (requests - paid);
  if (repaid_with_these <= now + minute) {
    repaid = repaid_with_these;
    return std::nullopt;
  }
  const auto wait = std::chrono::ceil<std::chrono::seconds>(repaid_with_these - now - minute).count();
  Response response = error_response({"rate_limited", fmt::format("This key may send {} requests a minute.", *limit),
                                      fmt::format("Send the same call again in {} s.", wait)});
  response.headers.emplace_back("Retry-After", std::to_string(wait));
  return response;
}

}  // namespace steelyard::http
