// Reads YAML and JSON text into the document tree, with line numbers.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace steelyard {

inline constexpr std::size_t max_document_depth = 64;
/// A value takes about a hundred bytes, and its text may take two. A model of 10,000 metrics has under 500,000.
inline constexpr std::size_t max_document_values = 2'000'000;
/// How much YAML aliases may add to a document, counting a value as its text and 64 bytes.
inline constexpr std::size_t max_alias_bytes = std::size_t{32} << 20;

// Each refuses bad syntax, bytes that are not UTF-8, duplicate keys and a document past the limits above, with an
// `invalid_document` Error that has its `line`.

Json parse_json(std::string_view text, std::size_t max_values = max_document_values);
/// One value for each document in the stream. Anchors and `<<` merges are resolved.
std::vector<Json> parse_yaml(std::string_view text);
/// JSON if the text opens as a JSON object does, else YAML, which lacks some of JSON's escapes.
std::vector<Json> parse_yaml_or_json(std::string_view text);

}  // namespace steelyard
