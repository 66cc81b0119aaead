#include "mcp/headers.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "mcp/protocol.h"

namespace steelyard::mcp {
namespace {

std::optional<std::string> from_base64(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (text.size() % 4 != 0) return std::nullopt;
  text.remove_suffix(text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0);
  std::string bytes;
  unsigned bits = 0;
  int held = 0;
  for (const char c : text) {
    if (!digits.contains(c)) return std::nullopt;
    bits = bits << 6 | digits.find(c);
    held += 6;
    if (held >= 8) bytes += static_cast<char>(bits >> (held -= 8));
  }
  return bytes;
}

/// A value that a header can't hold as it stands is sent as =?base64?...?=.
bool says(std::string_view header, std::string_view value) {
  constexpr std::string_view opening = "=?base64?";
  constexpr std::string_view closing = "?=";
  const std::string_view inner = header.substr(std::min(opening.size(), header.size()));
  if (!header.starts_with(opening) || !inner.ends_with(closing)) return header == value;
  return from_base64(inner.substr(0, inner.size() - closing.size())) == value;
}

Json mismatch(const Json& message, std::string_view header, std::string_view value) {
  return error_response(id_of(message), Fault::HeaderMismatch,
                        fmt::format("The header {} must say '{}', as the body does.", header, excerpt(value)));
}

}  // namespace

Json check_headers(const Headers& headers, const Json& message) {
  const Json& params = message["params"];
  const Json& version = params["_meta"][version_key];
  const std::string& method = message["method"].text();
  if (!version.is_string()) {
    if (std::ranges::any_of(message.items(), is_modern)) {
      return error_response({}, Fault::InvalidRequest, fmt::format("{} has no batches.", revisions.front()));
    }
    if (headers.version == revisions.front() && message.find("id")) return missing_envelope(id_of(message));
    const bool is_known = headers.version.empty() || std::ranges::contains(revisions, headers.version);
    return is_known || method == "initialize" ? Json() : unsupported_version(id_of(message), headers.version);
  }
  if (!message.find("id")) return {};
  if (headers.version != version.text()) return mismatch(message, "MCP-Protocol-Version", version.text());
  if (version.text() != revisions.front()) return unsupported_version(id_of(message), version.text());
  if (headers.method != method) return mismatch(message, "Mcp-Method", method);
  const std::string& name = params["name"].text();
  return method == "tools/call" && !says(headers.name, name) ? mismatch(message, "Mcp-Name", name) : Json();
}

}  // namespace steelyard::mcp
