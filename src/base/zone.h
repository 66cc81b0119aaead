// IANA time zones.
#pragma once

#include <optional>
#include <string_view>

#include "base/calendar.h"

namespace steelyard {

/// The default is UTC, which needs no time zone database.
class Zone {
 public:
  /// Takes any letter case.
  static std::optional<Zone> named(std::string_view name);

  std::string_view name() const { return name_; }
  bool is_utc() const { return name_ == "UTC"; }

  Moment from_utc(Moment utc) const;
  /// A reading that the clock shows twice is the earlier; one that it skips is the moment of the jump.
  Moment to_utc(Moment local) const;

  bool operator==(const Zone&) const = default;

 private:
  /// Lives as long as the program.
  std::string_view name_ = "UTC";
};

/// Whether an ISO 8601 text ends in Z or an offset, and so names an instant and not a clock's reading.
bool has_utc_offset(std::string_view timestamp);

}  // namespace steelyard
