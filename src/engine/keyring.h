// The file of API keys, which says who each caller is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/caller.h"

namespace steelyard {

struct ApiKey {
  Caller caller;
  /// Empty for a caller that only `--as` can name.
  std::string secret;
  /// Requests a minute.
  std::optional<std::int64_t> rate_limit;
  /// Whether its requests may say on whose behalf they are made.
  bool is_trusted_proxy = false;
};

/// Refuses with `invalid_keys_file` or `missing_env`, and shows no secret in doing so.
std::vector<ApiKey> read_api_keys(const std::string& path);

/// The caller of that name in the file, whose secrets need not be at hand. Nobody in particular for an empty name.
Caller caller_named(std::string_view name, const std::string& path);

/// Whether it is an object whose values are scalars or lists of them.
bool are_attributes(const Json& value);

}  // namespace steelyard
