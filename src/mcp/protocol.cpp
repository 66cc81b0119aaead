#include "mcp/protocol.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "service/operation.h"

namespace steelyard::mcp {

Json supported_versions() {
  return std::vector<std::string>(revisions.begin(), revisions.end());
}

Json own_info() {
  return Json::object({{"name", "steelyard"}, {"version", version()}});
}

Json error_response(Json id, Fault fault, std::string message, Json data) {
  Json error = Json::object({{"code", std::to_underlying(fault)}, {"message", std::move(message)}});
  error.set_unless_blank("data", std::move(data));
  return Json::object({{"jsonrpc", "2.0"}, {"id", std::move(id)}, {"error", std::move(error)}});
}

Json unsupported_version(Json id, std::string_view requested) {
  return error_response(std::move(id), Fault::UnsupportedVersion, "Unsupported protocol version.",
                        Json::object({{"supported", supported_versions()}, {"requested", requested}}));
}

Json missing_envelope(Json id) {
  return error_response(std::move(id), Fault::InvalidParams,
                        fmt::format("`_meta` needs {} and {}.", version_key, capabilities_key));
}

Json id_of(const Json& message) {
  const Json& id = message["id"];
  return id.is_string() || id.is_number() ? id : Json();
}

bool is_modern(const Json& message) {
  return message["params"]["_meta"].find(version_key) || message["method"].text() == "server/discover";
}

bool lacks_envelope(const Json& message) {
  const Json& meta = message["params"]["_meta"];
  return is_modern(message) && (!meta[version_key].is_string() || !meta[capabilities_key].is_object());
}

}  // namespace steelyard::mcp
