// Small operations on UTF-8 text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace steelyard {

struct Character {
  static constexpr std::int32_t invalid = -1;

  std::int32_t code;
  std::size_t bytes;
};

/// `text` must not be empty. A byte that starts no character counts as one invalid character.
Character first_character(std::string_view text);
bool is_utf8(std::string_view text);

/// The columns that `text` takes on a terminal.
std::size_t display_width(std::string_view text);

/// Of Chinese and Japanese, which put no spaces between words.
constexpr bool is_ideograph(char32_t code) {
  return (code >= 0x3040 && code <= 0x9FFF) || (code >= 0x20000 && code <= 0x3FFFF);
}

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_ascii(char c) {
  return static_cast<unsigned char>(c) < 0x80;
}
constexpr char to_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c;
}
constexpr char to_upper(char c) {
  return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c;
}

/// These change ASCII letters only. To compare names, see names.h.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

std::string_view trim(std::string_view text);
/// The trimmed pieces, as views into `text`; empty pieces are left out.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);

/// Whether `word` is one of `words`, which have spaces between them.
bool has_word(std::string_view words, std::string_view word);

/// The start of `text` on one line, short enough to quote in a message.
std::string excerpt(std::string_view text, std::size_t max_bytes = 80);

template <class Texts>
std::string join(const Texts& texts, std::string_view separator) {
  std::string joined;
  std::string_view before;
  for (const auto& text : texts) {
    joined.append(before).append(text);
    before = separator;
  }
  return joined;
}

}  // namespace steelyard
