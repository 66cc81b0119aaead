// The settings of one connection.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace steelyard {

/// A profile as its file has it.
struct WrittenProfile {
  std::string name;
  Json settings;
  /// Where relative paths start.
  std::string folder;
  /// Whether the settings came from the command line, where `${NAME}` means nothing.
  bool is_literal = false;

  /// Its `type` in lower case, else the scheme of its `uri`.
  std::string type() const;
};

/// A profile with its variables read and its `uri` taken apart. Bad settings are `invalid_connection`.
class Profile {
 public:
  /// Refuses with `missing_env` where a variable is not set.
  explicit Profile(const WrittenProfile& written);

  const std::string& type() const { return type_; }
  /// An empty value counts as none.
  std::string get(std::string_view key, std::string_view fallback = {}) const;
  std::string require(std::string_view key) const;
  /// A whole number from 1 to `max`.
  int number(std::string_view key, int fallback, int max) const;
  int port(int fallback) const { return number("port", fallback, 65535); }
  /// A setting that names a file, from the profile's folder. Empty where it is not set.
  std::string file(std::string_view key) const;
  /// The file or folder of an embedded database, which must exist.
  std::string database_file() const;
  const Json& settings() const { return settings_; }

  /// "The connection 'NAME' " and `predicate`.
  Error invalid(std::string_view predicate, std::string hint = {}) const;
  /// Blots the profile's secrets out of `error`.
  void redact(Error& error) const;

 private:
  void take_uri_apart();
  void note_secrets(const Json& value, std::string_view key);

  std::string name_;
  std::string type_;
  Json settings_;
  std::string folder_;
  std::vector<std::string> secrets_;
};

}  // namespace steelyard
