#include "model/period.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/names.h"
#include "base/text.h"

namespace steelyard {
namespace {

constexpr std::string_view fiscal_prefix = "fiscal_";
/// By grain.
constexpr std::array<std::string_view, 6> fiscal_names = {
    "", "", "fiscal_week", "fiscal_month", "fiscal_quarter", "fiscal_year"};
constexpr std::array<std::int64_t, 6> least_hours = {1, 24, 7 * 24, 28 * 24, 89 * 24, 365 * 24};
constexpr std::array<std::int64_t, 6> most_hours = {1, 24, 7 * 24, 31 * 24, 92 * 24, 366 * 24};
/// In hours below a month, and in months from there.
constexpr std::array<std::int64_t, 6> exact_length = {1, 24, 7 * 24, 1, 3, 12};

/// The place of the last bound that is not after `moment`; -1 before the first.
std::int64_t place_of(Moment moment, std::span<const Moment> bounds) {
  return std::ranges::upper_bound(bounds, moment) - bounds.begin() - 1;
}

bool is_period_of(std::span<const Moment> bounds, std::int64_t place) {
  return place >= 0 && place + 1 < std::ssize(bounds);
}

}  // namespace

std::optional<Period> Period::named(std::string_view name) {
  const bool is_fiscal = same_name(name.substr(0, fiscal_prefix.size()), fiscal_prefix);
  const std::optional<Grain> grain = grain_named(name.substr(is_fiscal ? fiscal_prefix.size() : 0));
  if (!grain || (is_fiscal && grain < Grain::Week)) return std::nullopt;
  return Period{*grain, is_fiscal};
}

std::vector<std::string_view> Period::names() {
  std::vector<std::string_view> all(grain_names.begin(), grain_names.end());
  all.insert(all.end(), fiscal_names.begin() + std::to_underlying(Grain::Week), fiscal_names.end());
  return all;
}

std::string_view Period::name() const {
  return is_fiscal ? fiscal_names[std::to_underlying(grain)] : name_of(grain);
}

Moment Period::floor(Moment moment) const {
  if (table) {
    const std::int64_t place = place_of(moment, bounds());
    return is_period_of(bounds(), place) ? bounds()[place] : moment.floor(Grain::Day);
  }
  if (delay == 0) return moment.floor(grain);
  return moment.plus(-delay, unit_of_delay()).floor(grain).plus(delay, unit_of_delay());
}

Moment Period::step(Moment start, std::int64_t count) const {
  if (!table) return start.plus(count, grain);
  return bounds()[std::clamp<std::int64_t>(place_of(start, bounds()) + count, 0, std::ssize(bounds()) - 1)];
}

std::int64_t Period::most_days() const {
  if (!table) return Duration{1, grain}.at_most_in(Grain::Day);
  std::int64_t most = 0;
  for (std::size_t i = 1; i < bounds().size(); ++i) most = std::max(most, bounds()[i].days_since(bounds()[i - 1]));
  return most;
}

std::optional<Moment> Period::counterpart(Moment start, std::int64_t count, Grain unit) const {
  const std::span<const Moment> own = bounds();
  const std::span<const Moment> units = (*table)[std::to_underlying(unit)];
  const std::int64_t from = place_of(start, units);
  const std::int64_t to = from + count;
  // A unit that began before the table did has no known first period.
  if (!is_period_of(units, from) || !is_period_of(units, to) || units[std::min(from, to)] < own.front()) return {};
  const auto first_in = [&](std::int64_t place) { return std::ranges::lower_bound(own, units[place]) - own.begin(); };
  const std::int64_t place = first_in(to) + place_of(start, own) - first_in(from);
  return is_period_of(own, place) && place < first_in(to + 1) ? std::optional(own[place]) : std::nullopt;
}

std::pair<std::string_view, std::optional<Period>> split_period(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto period = colon == std::string_view::npos ? std::nullopt : Period::named(trim(text.substr(colon + 1)));
  return {period ? trim(text.substr(0, colon)) : text, period};
}

std::optional<Duration> Duration::parse(std::string_view text) {
  Duration duration;
  text = trim(text);
  const auto [stop, failure] = std::from_chars(text.begin(), text.end(), duration.count);
  const std::optional<Grain> unit = grain_named(trim({stop, text.end()}));
  if (!unit || failure == std::errc::result_out_of_range) return std::nullopt;
  duration.unit = *unit;
  return duration.is_in_bounds() ? std::optional(duration) : std::nullopt;
}

bool Duration::is_in_bounds() const {
  return count >= 1 && count <= 1'000 * most_hours.back() / most_hours[std::to_underlying(unit)];
}

std::optional<std::int64_t> Duration::in_whole(Grain grain) const {
  const std::int64_t length = count * exact_length[std::to_underlying(unit)];
  const std::int64_t each = exact_length[std::to_underlying(grain)];
  if ((unit >= Grain::Month) != (grain >= Grain::Month) || length % each != 0) return std::nullopt;
  return length / each;
}

std::int64_t Duration::at_most_in(Grain grain) const {
  const std::int64_t each = least_hours[std::to_underlying(grain)];
  return in_whole(grain).value_or((count * most_hours[std::to_underlying(unit)] + each - 1) / each);
}

}  // namespace steelyard
