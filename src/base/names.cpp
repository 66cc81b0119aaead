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

/// FNV-1a, blind to the case of ASCII letters.
std::size_t hash_lowered(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(to_lower(c))) * 0x100000001b3;
  return hash;
}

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
  const auto [left, right] = std::ranges::mismatch(a, b, [](char x, char y) { return to_lower(x) == to_lower(y); });
  if (left == a.end() && right == b.end()) return true;
  return !(all_ascii(a) && all_ascii(b)) && fold(a) == fold(b);
}

std::size_t NameHash::operator()(std::string_view name) const {
  return all_ascii(name) ? hash_lowered(name) : hash_lowered(fold(name));
}

}  // namespace steelyard
