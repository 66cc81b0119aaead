#include "warehouse/endpoint.h"

#include <poll.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "warehouse/uri.h"

namespace steelyard {
namespace {

constexpr std::array<std::string_view, 5> tls_names = {"disable", "prefer", "require", "verify-ca", "verify-full"};

/// A console shows its host as a URL, and that is what people paste.
std::string host_of(const Profile& profile, std::string_view fallback) {
  const std::string host = fallback.empty() ? profile.require("host") : profile.get("host", fallback);
  return uri_scheme(host).empty() ? host : uri_settings(host)["host"].text();
}

Tls tls_of(const Profile& profile, bool is_this_machine) {
  const std::string mode = to_lower(profile.get("sslmode"));
  if (mode.empty()) {
    const std::string scheme = uri_scheme(profile.get("uri", profile.get("host")));
    const bool asks_for_tls = scheme == "https" || !profile.get("sslrootcert").empty();
    return (is_this_machine || scheme == "http") && !asks_for_tls ? Tls::Disable : Tls::VerifyFull;
  }
  const auto* const found = std::ranges::find(tls_names, mode);
  if (found == tls_names.end()) {
    throw profile.invalid("has an unknown `sslmode`.", "Use one of: " + join(tls_names, ", ") + ".");
  }
  return static_cast<Tls>(found - tls_names.begin());
}

}  // namespace

std::string_view name_of(Tls tls) {
  return tls_names[std::to_underlying(tls)];
}

Endpoint::Endpoint(const Profile& profile, std::string_view default_host)
    : host(host_of(profile, default_host)),
      tls(tls_of(profile, is_this_machine())),
      authorities(profile.get("sslrootcert") == "system" ? "" : profile.file("sslrootcert")),
      certificate(profile.file("sslcert")),
      key(profile.file("sslkey")),
      connect_timeout(profile.number("connect_timeout", 10, 3600)) {}

bool Endpoint::is_this_machine() const {
  const bool is_loopback = host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos;
  return is_loopback || host == "localhost" || host == "::1" || (host.starts_with('/') && !host.contains(','));
}

void await_socket(int socket, short events, const Interruption& interruption) {
  pollfd waited = {socket, events, 0};
  do {
    interruption.check();
  } while (poll(&waited, 1, interruption_latency.count()) <= 0);
}

bool is_quiet(int socket) {
  pollfd waited = {socket, POLLIN, 0};
  return socket >= 0 && poll(&waited, 1, 0) == 0;
}

}  // namespace steelyard
