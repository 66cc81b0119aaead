// Reads a number from its text, the same in every locale.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace steelyard {

/// Nothing unless the whole of `text` is a number that `Number` holds. It takes no spaces, and no plus sign.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace steelyard
