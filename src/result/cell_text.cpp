#include "result/cell_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>
#include <string_view>

namespace steelyard {
namespace {

void append_padded(std::string& out, std::uint64_t value, std::size_t width) {
  const fmt::format_int digits(value);
  if (digits.size() < width) out.append(width - digits.size(), '0');
  out.append(digits.data(), digits.size());
}

void append_shortest(std::string& out, auto value) {
  if (std::isnan(value)) {
    out += "NaN";
  } else if (std::isinf(value)) {
    out += value < 0 ? "-Infinity" : "Infinity";
  } else {
    out += fmt::to_string(value == 0 ? 0 : value);
  }
}

std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

}  // namespace

void append_decimal(std::string& out, __int128 unscaled, int scale) {
  if (unscaled < 0) out += '-';
  const auto bits = static_cast<unsigned __int128>(unscaled);
  const unsigned __int128 magnitude = unscaled < 0 ? -bits : bits;
  if (magnitude >> 64 == 0) {
    append_padded(out, static_cast<std::uint64_t>(magnitude), scale + 1);
  } else {
    fmt::format_to(std::back_inserter(out), "{:0{}}", magnitude, scale + 1);
  }
  if (scale > 0) out.insert(out.size() - scale, 1, '.');
}

void append_float(std::string& out, double value) {
  append_shortest(out, value);
}

void append_float(std::string& out, float value) {
  append_shortest(out, value);
}

void append_date(std::string& out, std::int64_t days) {
  // <chrono> ends at the year 32767, but the calendar repeats every 400 years.
  constexpr std::int64_t days_per_cycle = 146'097;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days % days_per_cycle))};
  const std::int64_t year = static_cast<int>(date.year()) + days / days_per_cycle * 400;
  if (year < 0) out += '-';
  append_padded(out, std::abs(year), 4);
  append_padded(out += '-', static_cast<unsigned>(date.month()), 2);
  append_padded(out += '-', static_cast<unsigned>(date.day()), 2);
}

void append_time(std::string& out, std::int64_t microseconds) {
  const std::int64_t seconds = microseconds / 1'000'000;
  append_padded(out, seconds / 3600, 2);
  append_padded(out += ':', seconds / 60 % 60, 2);
  append_padded(out += ':', seconds % 60, 2);
  if (const std::int64_t fraction = microseconds % 1'000'000) append_padded(out += '.', fraction, 6);
}

void append_timestamp(std::string& out, std::int64_t microseconds, Type type) {
  append_date(out, floor_divide(microseconds, microseconds_per_day));
  append_time(out += 'T', (microseconds % microseconds_per_day + microseconds_per_day) % microseconds_per_day);
  if (type == Type::DateTimeTz) out += 'Z';
}

Type common_type(Type a, Type b) {
  const auto [narrow, wide] = std::minmax(a, b);
  const bool widens = narrow == wide || narrow == Type::Unknown || (is_numeric(narrow) && is_numeric(wide)) ||
                      (narrow == Type::Date && wide == Type::DateTime);
  return widens ? wide : Type::String;
}

}  // namespace steelyard
