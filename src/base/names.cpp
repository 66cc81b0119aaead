#include "base/names.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/text.h"

namespace steelyard {
namespace {

bool all_ascii(std::string_view text) {
  return std::ranges::all_of(text, is_ascii);
}

/// FNV-1a, blind to the case of ASCII letters. Every name of every query comes through here, so it makes one pass.
struct LoweredHash {
  explicit LoweredHash(std::string_view text) {
    unsigned char bits = 0;
    for (const unsigned char c : text) {
      value = (value ^ (c | 0x20U)) * 0x100000001b3;
      bits |= c;
    }
    saw_only_ascii = is_ascii(static_cast<char>(bits));
  }

  std::uint64_t value = 0xcbf29ce484222325;
  bool saw_only_ascii;
};

}  // namespace

std::string fold(std::string_view name) {
  if (all_ascii(name)) return to_lower(name);
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &folded,
                   static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | UTF8PROC_STABLE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(folded, std::free);
  return length < 0 ? to_lower(name) : std::string(folded, folded + length);
}

bool same_name(std::string_view a, std::string_view b) {
  if (a == b) return true;
  const auto [left, right] = std::ranges::mismatch(a, b, [](char x, char y) { return to_lower(x) == to_lower(y); });
  if (left == a.end() && right == b.end()) return true;
  // Folding leaves two different ASCII characters different, whatever follows them.
  const bool differ_in_ascii = (left == a.end() || is_ascii(*left)) && (right == b.end() || is_ascii(*right));
  return !differ_in_ascii && fold(a) == fold(b);
}

std::size_t NameHash::operator()(std::string_view name) const {
  const LoweredHash hash(name);
  return hash.saw_only_ascii ? hash.value : LoweredHash(fold(name)).value;
}

}  // namespace steelyard
