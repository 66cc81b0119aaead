#include "engine/keyring.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_set>

#include "base/arguments.h"
#include "base/document.h"
#include "base/files.h"
#include "base/suggestions.h"

namespace steelyard {
namespace {

constexpr std::string_view invalid = "invalid_keys_file";
constexpr std::size_t min_secret_length = 16;

[[noreturn]] void refuse(const Json& place, std::string message, std::string hint = {}) {
  throw Error(invalid, std::move(message), std::move(hint)).at_line(place.line());
}

std::string secret_of(const Json& entry) {
  const Json& variable = entry["key_env"];
  if (variable.is_null() && entry["key"].is_null()) return {};
  if (!variable.is_null() && !entry["key"].is_null()) refuse(entry, "Give `key` or `key_env`, not both.");
  const char* found = variable.is_null() ? entry["key"].text().c_str() : std::getenv(variable.text().c_str());
  // The variable goes unnamed, in case a key was written in its place.
  if (!found) throw Error("missing_env", "The variable that `key_env` names is not set.").at_line(variable.line());

  const std::string_view secret = found;
  const bool is_printable = std::ranges::all_of(secret, [](char c) { return c > ' ' && c <= '~'; });
  if (secret.starts_with("${")) refuse(entry, "`key` is taken as it stands.", "Name a variable with `key_env`.");
  if (secret.size() < min_secret_length || !is_printable) {
    refuse(entry, fmt::format("A key must be {} or more ASCII characters, with no space.", min_secret_length),
           "Make one with `openssl rand -hex 24`.");
  }
  return std::string(secret);
}

ApiKey key_of(const Json& entry, bool with_secret) {
  if (!entry["name"].is_scalar() || entry["name"].is_blank()) refuse(entry, "Each of `keys` needs a `name`.");
  check_keys(entry, "name key key_env roles attributes rate_limit trusted_proxy", invalid);
  ApiKey key{.caller = {.name = entry["name"].text(), .attributes = entry["attributes"]}};
  if (!key.caller.attributes.is_null() && !are_attributes(key.caller.attributes)) {
    refuse(entry["attributes"], "`attributes` must be an object of values, or of lists of values.");
  }
  try {
    for (const Json& role : one_or_many(entry["roles"])) key.caller.roles.emplace_back(text_argument(role, "roles"));
    key.rate_limit = count_argument(entry["rate_limit"], "rate_limit", 1);
    key.is_trusted_proxy = flag_argument(entry["trusted_proxy"], "trusted_proxy");
  } catch (const Error& error) {
    refuse(entry, error.message);
  }
  if (with_secret) key.secret = secret_of(entry);
  return key;
}

std::vector<ApiKey> keys_in(std::string_view text, bool with_secrets) {
  const std::vector<Json> documents = parse_yaml_or_json(text);
  if (documents.size() != 1 || !documents[0]["keys"].is_array()) throw Error(invalid, "It needs a list named `keys`.");
  check_keys(documents[0], "keys", invalid);
  std::vector<ApiKey> keys;
  std::unordered_set<std::string> names;
  std::unordered_set<std::string> secrets;
  for (const Json& entry : documents[0]["keys"].items()) {
    const ApiKey& key = keys.emplace_back(key_of(entry, with_secrets));
    if (!names.insert(key.caller.name).second) refuse(entry, fmt::format("'{}' is named twice.", key.caller.name));
    if (!key.secret.empty() && !secrets.insert(key.secret).second) {
      refuse(entry, fmt::format("'{}' has the same key as an earlier caller.", key.caller.name));
    }
  }
  return keys;
}

std::vector<ApiKey> read_keys(const std::string& path, bool with_secrets) {
  const std::string text = read_file(path);
  try {
    return keys_in(text, with_secrets);
  } catch (const Error& error) {
    throw error.in_file(path, error.code == "missing_env" ? error.code : invalid);
  }
}

}  // namespace

std::vector<ApiKey> read_api_keys(const std::string& path) {
  return read_keys(path, true);
}

Caller caller_named(std::string_view name, const std::string& path) {
  if (name.empty()) return {};
  if (path.empty()) {
    throw Error("invalid_usage", "--as names a caller of the keys file, and there is none.",
                "Pass --api-keys FILE, or set STEELYARD_API_KEYS.");
  }
  Suggestions suggestions(name);
  for (ApiKey& key : read_keys(path, false)) {
    if (key.caller.name == name) return std::move(key.caller);
    suggestions.offer(key.caller.name);
  }
  throw suggestions.attach_to({"invalid_usage", fmt::format("{} has no caller named '{}'.", path, name)});
}

bool are_attributes(const Json& value) {
  return value.is_object() && std::ranges::all_of(value.members(), [](const Json::Member& member) {
           return std::ranges::all_of(one_or_many(member.value), &Json::is_scalar);
         });
}

}  // namespace steelyard
