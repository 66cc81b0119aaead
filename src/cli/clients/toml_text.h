// Edits one table of a TOML file as text, and leaves every other byte as it was.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace steelyard::cli {

using TomlPath = std::vector<std::string>;

// Each refuses, as `invalid_document`, a text whose structure it can't follow, or that defines the table other than
// under a [header] of its own.

/// The strings, booleans, lists of strings and tables of strings in the table; null where there is no such table.
Json read_toml_table(std::string_view text, const TomlPath& table);
/// Sets each member of `settings`, and removes those that are null. An object's members are set one by one, where it
/// has a table of its own.
std::string with_toml_settings(std::string text, const TomlPath& table, const Json& settings);

}  // namespace steelyard::cli
