#include "warehouse/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/number_text.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/variables.h"
#include "warehouse/uri.h"

namespace steelyard {

std::string WrittenProfile::type() const {
  const std::string& type = settings["type"].text();
  return type.empty() ? uri_scheme(settings["uri"].text()) : to_lower(type);
}

Profile::Profile(const WrittenProfile& written)
    : name_(written.name), type_(written.type()), settings_(written.settings), folder_(written.folder) {
  if (written.is_literal) return;
  settings_ = with_variables(std::move(settings_), fmt::format("The connection '{}'", name_));
  take_uri_apart();
  note_secrets(settings_, "");
}

/// A key that is written out wins over the same part of the URI.
void Profile::take_uri_apart() {
  if (const std::string uri = get("uri"); !uri_scheme(uri).empty()) {
    const Json parts = uri_settings(uri);
    note_secrets(parts, "");
    for (const Json::Member& part : parts.members()) {
      if (get(part.key).empty()) settings_.set(part.key, part.value);
    }
  }
  if (const std::string host = get("host"); !uri_scheme(host).empty() && get("port").empty()) {
    settings_.set("port", uri_settings(host)["port"]);
  }
  if (get("database").empty()) settings_.set_unless_blank("database", get("path"));
  if (get("username").empty()) settings_.set_unless_blank("username", get("user"));
}

void Profile::note_secrets(const Json& value, std::string_view key) {
  if (names_secret(key) && !value.text().empty()) {
    secrets_.push_back(value.text());
    secrets_.push_back(percent_encoded(value.text()));
  }
  for (const Json::Member& member : value.members()) note_secrets(member.value, member.key);
}

std::string Profile::get(std::string_view key, std::string_view fallback) const {
  const Json& value = settings_[key];
  if (!value.is_null() && !value.is_scalar()) {
    throw invalid(fmt::format("has {} for `{}`, which takes one value.", describe(value.kind()), key),
                  "Put quotes around a value that starts with { or [.");
  }
  return value.text().empty() ? std::string(fallback) : value.text();
}

std::string Profile::require(std::string_view key) const {
  std::string value = get(key);
  if (value.empty()) throw invalid(fmt::format("needs `{}`.", key), "docs/connections.md lists the keys of each type.");
  return value;
}

int Profile::number(std::string_view key, int fallback, int max) const {
  const int value = number_in<int>(get(key, std::to_string(fallback))).value_or(0);
  if (value < 1 || value > max) {
    throw invalid(fmt::format("needs a whole number from 1 to {} for `{}`.", max, key));
  }
  return value;
}

std::string Profile::file(std::string_view key) const {
  const std::string path = get(key);
  return path.empty() ? path : path_from(folder_, path);
}

std::string Profile::database_file() const {
  const std::string uri = get("uri");
  const bool has_scheme = !uri_scheme(uri).empty();
  // Neither message shows the URI, which may hold a token.
  if (has_scheme ? !get("host").empty() : uri.starts_with("md:")) {
    throw invalid("has a `uri` that names no local file.",
                  "Write a plain path, or three slashes before a relative path and four before an absolute one.");
  }
  const std::string path = file(has_scheme || uri.empty() ? "path" : "uri");
  if (path.empty()) throw invalid("needs `uri`, the path of its data.");
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) throw invalid(fmt::format("names {}, which does not exist.", path));
  return path;
}

Error Profile::invalid(std::string_view predicate, std::string hint) const {
  return {"invalid_connection", fmt::format("The connection '{}' {}", name_, predicate), std::move(hint)};
}

void Profile::redact(Error& error) const {
  error.message = blotted(std::move(error.message), secrets_);
}

}  // namespace steelyard
