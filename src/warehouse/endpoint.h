// Where a server is, and how far it is trusted.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "warehouse/interruption.h"
#include "warehouse/profile.h"

namespace steelyard {

/// PostgreSQL's `sslmode`s, which every driver takes.
enum class Tls : std::uint8_t { Disable, Prefer, Require, VerifyCa, VerifyFull };

std::string_view name_of(Tls tls);

struct Endpoint {
  /// TLS is verified in full, unless the host is this machine or the profile says otherwise.
  /// With an empty `default_host`, the profile must name one.
  explicit Endpoint(const Profile& profile, std::string_view default_host = "localhost");

  bool is_this_machine() const;

  std::string host;
  Tls tls;
  /// The file of trusted authorities; empty for the system's.
  std::string authorities;
  /// The client's own certificate and key, if it has them.
  std::string certificate;
  std::string key;
  std::chrono::seconds connect_timeout;
};

/// Waits until `socket` has one of the poll(2) `events`, or has failed. Throws `interruption` when it comes due.
void await_socket(int socket, short events, const Interruption& interruption);

/// Whether an idle socket is still open. A server that has something to say unasked is saying goodbye.
bool is_quiet(int socket);

}  // namespace steelyard
