#include "result/harmless.h"

#include <fmt/format.h>

#include "base/text.h"

namespace steelyard {
namespace {

/// Whether a terminal would obey the character instead of showing it: controls, and overrides of direction.
bool is_control(std::int32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string harmless(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character next = first_character(text);
    switch (next.code) {
      case Character::invalid: shown += "\uFFFD"; break;
      case '\n': shown += "\\n"; break;
      case '\r': shown += "\\r"; break;
      case '\t': shown += "\\t"; break;
      default: shown += is_control(next.code) ? fmt::format("\\u{:04x}", next.code) : text.substr(0, next.bytes);
    }
    text.remove_prefix(next.bytes);
  }
  return shown;
}

}  // namespace steelyard
