// The Model Context Protocol's revisions, envelopes and errors, for the server and the client.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/json.h"

namespace steelyard::mcp {

/// Newest first. All but the first begin with `initialize`.
inline constexpr std::array<std::string_view, 5> revisions = {"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26",
                                                              "2024-11-05"};

inline constexpr std::string_view version_key = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view capabilities_key = "io.modelcontextprotocol/clientCapabilities";
inline constexpr std::string_view server_info_key = "io.modelcontextprotocol/serverInfo";

enum class Fault : std::int16_t {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  HeaderMismatch = -32020,
  UnsupportedVersion = -32022,
};

Json supported_versions();
/// Our name and version, as a server and as a client.
Json own_info();

Json error_response(Json id, Fault fault, std::string message, Json data = {});
Json unsupported_version(Json id, std::string_view requested);
Json missing_envelope(Json id);

/// Null where the message has none that a response could repeat.
Json id_of(const Json& message);
/// Whether the message is of the kind that needs no handshake, and says so in its `_meta`.
bool is_modern(const Json& message);
/// Whether it is of that kind, but leaves out some of what `_meta` must then hold.
bool lacks_envelope(const Json& message);

}  // namespace steelyard::mcp
