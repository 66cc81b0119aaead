// Periods as a model's calendar draws them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/calendar.h"

namespace steelyard {

/// What a calendar table says. By grain: the start of each period, and then the end of the last.
using PeriodBounds = std::array<std::vector<Moment>, grain_names.size()>;

struct Period {
  Grain grain = Grain::Day;
  bool is_fiscal = false;
  /// How much later than usual it starts: in days for a week, in months for a quarter or a year.
  int delay = 0;
  /// Set for the periods of a calendar table, once that has been read. Outside them, each day stands alone.
  const PeriodBounds* table = nullptr;

  /// A grain's name, or fiscal_week to fiscal_year. Only a model's calendar can give it its delay.
  static std::optional<Period> named(std::string_view name);
  static std::vector<std::string_view> names();
  std::string_view name() const;

  Grain unit_of_delay() const { return grain == Grain::Week ? Grain::Day : Grain::Month; }
  Moment floor(Moment moment) const;
  bool starts_at(Moment moment) const { return floor(moment) == moment; }
  /// The start of the last period that has anything before `end`.
  Moment last_before(Moment end) const { return floor({end.microseconds - 1}); }

  /// The start of the period that is `count` after the one at `start`; not beyond a table's ends.
  Moment step(Moment start, std::int64_t count) const;
  std::int64_t most_days() const;

  // For those of a table.
  std::span<const Moment> bounds() const { return (*table)[std::to_underlying(grain)]; }
  /// The start of the period that has the same place in its `unit` as the one at `start`, `count` of those later.
  /// Nothing where there is none, as for a 53rd week.
  std::optional<Moment> counterpart(Moment start, std::int64_t count, Grain unit) const;

  bool operator==(const Period&) const = default;
};

/// Reads `field` or `field:period`. Any other colon is a part of the field's name.
std::pair<std::string_view, std::optional<Period>> split_period(std::string_view text);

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
