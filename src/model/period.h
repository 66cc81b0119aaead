// Periods as a model's calendar draws them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/calendar.h"

namespace steelyard {

struct Period {
  Grain grain = Grain::Day;
  bool is_fiscal = false;
  /// How much later than usual it starts: in days for a week, in months for a quarter or a year.
  int delay = 0;

  /// A grain's name, or fiscal_week to fiscal_year. Only a model's calendar can give it its delay.
  static std::optional<Period> named(std::string_view name);
  static std::vector<std::string_view> names();
  std::string_view name() const;

  Grain unit_of_delay() const { return grain == Grain::Week ? Grain::Day : Grain::Month; }
  Moment floor(Moment moment) const;
  bool starts_at(Moment moment) const { return floor(moment) == moment; }
  /// The start of the last period that has anything before `end`.
  Moment last_before(Moment end) const { return floor({end.microseconds - 1}); }

  bool operator==(const Period&) const = default;
};

/// So many of a grain, as in "3 months".
struct Duration {
  std::int64_t count = 1;
  Grain unit = Grain::Day;

  /// Also reads "month" as one. Nothing for a count below 1, or for more than a thousand years.
  static std::optional<Duration> parse(std::string_view text);
  bool is_in_bounds() const;
  /// How many periods of `grain` it is, if that is a whole number that does not depend on the date.
  std::optional<std::int64_t> in_whole(Grain grain) const;
  /// The most periods of `grain` that it can span.
  std::int64_t at_most_in(Grain grain) const;

  bool operator==(const Duration&) const = default;
};

}  // namespace steelyard
