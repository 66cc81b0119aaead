#include "result/text_cells.h"

#include <algorithm>
#include <climits>
#include <optional>

#include "base/calendar.h"
#include "base/number_text.h"
#include "base/text.h"
#include "result/cell_text.h"

namespace steelyard {
namespace {

std::string_view without_plus(std::string_view number) {
  return number.substr(number.starts_with('+'));
}

bool all_digits(std::string_view text) {
  return std::ranges::all_of(text, is_digit);
}

Cell float_cell(std::string_view text, std::string& out) {
  const std::optional<double> value = number_in<double>(without_plus(text));
  if (!value) return {Type::String, text};
  append_float(out, *value);
  return {Type::Float, out};
}

/// Writes out an exponent, and mends a missing or a padded whole part.
Cell respelled_exact_cell(std::string_view text, std::string& out) {
  constexpr int max_exponent = 200;
  const bool negative = text.starts_with('-');
  const std::size_t e = std::min(text.find_first_of("eE"), text.size());
  std::string digits(text.substr(negative, e - negative));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  const int exponent = e == text.size() ? 0 : number_in<int>(without_plus(text.substr(e + 1))).value_or(INT_MAX);
  if (digits.empty() || !all_digits(digits) || exponent < -max_exponent || exponent > max_exponent) {
    return float_cell(text, out);
  }

  const int scale = static_cast<int>(digits.size() - point) - exponent;
  const std::size_t fraction = std::max(scale, 0);
  digits.append(std::max(-scale, 0), '0');
  digits.erase(0, digits.find_first_not_of('0'));
  if (negative && !digits.empty()) out += '-';
  if (digits.size() <= fraction) out.append(fraction + 1 - digits.size(), '0');
  out += digits;
  if (fraction > 0) out.insert(out.size() - fraction, 1, '.');
  return {fraction > 0 ? Type::Decimal : Type::Integer, out};
}

Cell exact_cell(std::string_view text, std::string& out) {
  const std::string_view magnitude = text.substr(text.starts_with('-'));
  const std::string_view whole(magnitude.begin(), std::ranges::find_if_not(magnitude, is_digit));
  const std::string_view rest = magnitude.substr(whole.size());
  if (whole.size() == 1 || (whole.size() > 1 && whole.front() != '0')) {
    if (rest.empty()) return {Type::Integer, text};
    if (rest.size() > 1 && rest.front() == '.' && all_digits(rest.substr(1))) return {Type::Decimal, text};
  }
  return respelled_exact_cell(text, out);
}

Cell timestamp_cell(Type type, std::string_view text, std::string& out) {
  if (text.ends_with("infinity")) return {type, text};
  const std::optional<Moment> moment = Moment::parse(text.ends_with(" UTC") ? text.substr(0, text.size() - 4) : text);
  if (!moment) return {Type::String, text};
  append_timestamp(out, moment->microseconds, type);
  return {type, out};
}

Cell time_cell(std::string_view text, std::string& out) {
  const std::optional<Moment> moment = Moment::parse("1970-01-01T" + std::string(text));
  if (!moment) return {Type::String, text};
  append_time(out, moment->microseconds);
  return {Type::Time, out};
}

Cell cell_of(Type type, std::string_view text, std::string& out) {
  switch (type) {
    case Type::Boolean: return {type, text == "1" || text.starts_with('t') || text.starts_with('T') ? "true" : "false"};
    case Type::Integer:
    case Type::Decimal: return exact_cell(text, out);
    case Type::Float: return float_cell(text, out);
    case Type::Date:
      return {(text.size() == 10 && text[4] == '-') || text.ends_with("infinity") ? type : Type::String, text};
    case Type::Time: return time_cell(text, out);
    case Type::DateTime:
    case Type::DateTimeTz: return timestamp_cell(type, text, out);
    case Type::Unknown: return {Type::String, text};
    default: return {type, text};
  }
}

}  // namespace

void TextCells::set(std::size_t index, Type type, std::string_view text) {
  rewritten_[index].clear();
  cells_[index] = cell_of(type, text, rewritten_[index]);
}

void TextCells::set_timestamp(std::size_t index, Type type, std::int64_t microseconds) {
  write(index, type, [&](std::string& out) { append_timestamp(out, microseconds, type); });
}

void TextCells::set_bytes(std::size_t index, std::string_view bytes) {
  write(index, Type::Opaque, [&](std::string& out) {
    constexpr std::string_view digits = "0123456789abcdef";
    out = "\\x";
    for (const unsigned char byte : bytes) out += {digits[byte >> 4], digits[byte & 15]};
  });
}

}  // namespace steelyard
