#include "base/calendar.h"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "base/names.h"
#include "base/text.h"

namespace steelyard {
namespace {

namespace chrono = std::chrono;
using Instant = chrono::sys_time<chrono::microseconds>;

Instant instant_of(Moment moment) {
  return Instant(chrono::microseconds(moment.microseconds));
}

Moment moment_of(Instant instant) {
  return {instant.time_since_epoch().count()};
}

chrono::sys_days day_of(Moment moment) {
  return chrono::floor<chrono::days>(instant_of(moment));
}

unsigned months_in(Grain grain) {
  return grain == Grain::Year ? 12 : grain == Grain::Quarter ? 3 : 1;
}

/// Reads an ISO 8601 text from left to right, and remembers whether any part was wrong.
class IsoReader {
 public:
  explicit IsoReader(std::string_view text) : rest_(text) {}

  std::optional<Moment> read() {
    const int year = number(4, 9999);
    const chrono::year_month_day date = chrono::year(year) / after('-', 12) / 1;
    const chrono::year_month_day day = date.year() / date.month() / after('-', 31);
    if (!day.ok() || year == 0) return std::nullopt;
    Instant instant = chrono::sys_days(day);
    if (take("Tt ")) {
      instant += time_of_day();
      instant -= offset();
    }
    return valid_ && rest_.empty() ? std::optional(moment_of(instant)) : std::nullopt;
  }

 private:
  chrono::microseconds time_of_day() {
    chrono::microseconds time = chrono::hours(number(2, 23));
    time += chrono::minutes(after(':', 59));
    if (take(":")) time += chrono::seconds(number(2, 59));
    if (take(".")) {
      for (int scale = 100'000; !rest_.empty() && is_digit(rest_.front()); scale /= 10) {
        time += chrono::microseconds(number(1, 9) * scale);
      }
    }
    return time;
  }

  chrono::minutes offset() {
    const int sign = rest_.starts_with('-') ? -1 : 1;
    if (take("Zz") || !take("+-")) return {};
    chrono::minutes offset = chrono::hours(number(2, 23));
    if (take(":") || !rest_.empty()) offset += chrono::minutes(number(2, 59));
    return sign * offset;
  }

  bool take(std::string_view any_of) {
    if (rest_.empty() || !any_of.contains(rest_.front())) return false;
    rest_.remove_prefix(1);
    return true;
  }

  int after(char separator, int max) {
    valid_ &= take({&separator, 1});
    return number(2, max);
  }

  int number(int digits, int max) {
    int value = 0;
    for (; digits > 0 && !rest_.empty() && is_digit(rest_.front()); --digits, rest_.remove_prefix(1)) {
      value = value * 10 + (rest_.front() - '0');
    }
    valid_ &= digits == 0 && value <= max;
    return value;
  }

  std::string_view rest_;
  bool valid_ = true;
};

}  // namespace

std::string_view name_of(Grain grain) {
  return grain_names[std::to_underlying(grain)];
}

std::optional<Grain> grain_named(std::string_view name) {
  if (name.ends_with('s') || name.ends_with('S')) name.remove_suffix(1);
  for (std::size_t i = 0; i < grain_names.size(); ++i) {
    if (same_name(name, grain_names[i])) return static_cast<Grain>(i);
  }
  return std::nullopt;
}

Moment Moment::now_in_utc() {
  return moment_of(chrono::floor<chrono::microseconds>(chrono::system_clock::now()));
}

std::optional<Moment> Moment::parse(std::string_view text) {
  return IsoReader(trim(text)).read();
}

Moment Moment::floor(Grain grain) const {
  const chrono::sys_days day = day_of(*this);
  switch (grain) {
    case Grain::Hour: return moment_of(chrono::floor<chrono::hours>(instant_of(*this)));
    case Grain::Day: return moment_of(day);
    case Grain::Week: return moment_of(day - (chrono::weekday(day) - chrono::Monday));
    default: {
      const chrono::year_month_day date(day);
      const chrono::months into_period((static_cast<unsigned>(date.month()) - 1) % months_in(grain));
      return moment_of(chrono::sys_days(date.year() / (date.month() - into_period) / 1));
    }
  }
}

Moment Moment::plus(std::int64_t count, Grain grain) const {
  switch (grain) {
    case Grain::Hour: return moment_of(instant_of(*this) + chrono::hours(count));
    case Grain::Day: return moment_of(instant_of(*this) + chrono::days(count));
    case Grain::Week: return moment_of(instant_of(*this) + chrono::weeks(count));
    default: {
      const chrono::sys_days day = day_of(*this);
      chrono::year_month_day date = chrono::year_month_day(day) + chrono::months(count * months_in(grain));
      if (!date.ok()) date = date.year() / date.month() / chrono::last;
      return moment_of(chrono::sys_days(date) + (instant_of(*this) - day));
    }
  }
}

bool Moment::is_printable() const {
  using chrono::year;
  return day_of(*this) >= chrono::sys_days(year(1) / 1 / 1) && day_of(*this) < chrono::sys_days(year(10'000) / 1 / 1);
}

std::string Moment::date() const {
  const chrono::year_month_day date(day_of(*this));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string Moment::timestamp(char separator) const {
  const chrono::hh_mm_ss time(instant_of(*this) - day_of(*this));
  std::string text = fmt::format("{}{}{:02}:{:02}:{:02}", date(), separator, time.hours().count(),
                                 time.minutes().count(), time.seconds().count());
  if (time.subseconds().count() != 0) text += fmt::format(".{:06}", time.subseconds().count());
  return text;
}

}  // namespace steelyard
