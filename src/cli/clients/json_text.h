// Edits JSON as text, so that a person's comments and layout survive. It takes the comments and trailing commas that
// editors' settings files allow.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/json.h"

namespace steelyard::cli {

using JsonPath = std::span<const std::string_view>;

// Each refuses, as `invalid_document`, a text that is not such JSON. One with no value counts as an empty object.

Json read_json_text(std::string_view text);
/// Makes the objects along `path` that are missing.
std::string with_json_member(std::string text, JsonPath path, const Json& value);
std::string without_json_member(std::string text, JsonPath path);

}  // namespace steelyard::cli
