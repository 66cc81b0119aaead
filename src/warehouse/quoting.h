// Quoting for the few statements that drivers write themselves. Queries come to them already printed.
#pragma once

#include <string>
#include <string_view>

namespace steelyard {

/// `text` between two `quote`s, with any inside it doubled.
inline std::string enclosed(std::string_view text, char quote) {
  std::string out(1, quote);
  for (const char c : text) out.append(c == quote ? 2 : 1, c);
  return out + quote;
}

inline std::string sql_string(std::string_view text) {
  return enclosed(text, '\'');
}

inline std::string sql_name(std::string_view text) {
  return enclosed(text, '"');
}

}  // namespace steelyard
