#include "base/zone.h"

#include <algorithm>
#include <chrono>

#include "base/names.h"
#include "base/text.h"

namespace steelyard {

namespace chrono = std::chrono;

std::optional<Zone> Zone::named(std::string_view name) {
  Zone zone;
  if (same_name(name, "UTC") || same_name(name, "Etc/UTC")) return zone;
  const auto is_in = [&](const auto& entries) {
    const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return same_name(entry.name(), name); });
    if (found != entries.end()) zone.name_ = found->name();
    return found != entries.end();
  };
  return is_in(chrono::get_tzdb().zones) || is_in(chrono::get_tzdb().links) ? std::optional(zone) : std::nullopt;
}

Moment Zone::from_utc(Moment utc) const {
  if (is_utc()) return utc;
  const chrono::sys_time<chrono::microseconds> instant{chrono::microseconds(utc.microseconds)};
  return {chrono::locate_zone(name_)->to_local(instant).time_since_epoch().count()};
}

Moment Zone::to_utc(Moment local) const {
  if (is_utc()) return local;
  const chrono::local_time<chrono::microseconds> reading{chrono::microseconds(local.microseconds)};
  return {chrono::locate_zone(name_)->to_sys(reading, chrono::choose::earliest).time_since_epoch().count()};
}

bool has_utc_offset(std::string_view timestamp) {
  constexpr std::size_t date_length = 10;
  return trim(timestamp).find_first_of("Zz+-", date_length) != std::string_view::npos;
}

}  // namespace steelyard
