// Reads the model's calendar: its zone, its first day of the week, and its fiscal periods.
#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "model/draft.h"

namespace steelyard {
namespace {

constexpr std::array<std::string_view, 7> days = {"monday", "tuesday",  "wednesday", "thursday",
                                                  "friday", "saturday", "sunday"};
constexpr std::array<std::string_view, 12> months = {"january",   "february", "march",    "april",
                                                     "may",       "june",     "july",     "august",
                                                     "september", "october",  "november", "december"};

int position_of(const Json& value, std::string_view key, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, to_lower(trim(value.text())));
  if (found == names.end()) {
    refuse_setting(value, key, fmt::format("a name from {} to {}", names.front(), names.back()));
  }
  return static_cast<int>(found - names.begin());
}

void read_table(Draft& draft, const Json& table) {
  check_keys(table, "dataset date fiscal_week fiscal_month fiscal_quarter fiscal_year", "invalid_extension");
  Calendar& calendar = draft.model.calendar;
  const Json& name = required(table, "dataset");
  const DatasetId dataset = dataset_named(draft.model, name.text(), name.line());
  calendar.table.name = "calendar";
  calendar.table.from = calendar.table.to = dataset;
  calendar.table.to_columns = {field_or_column(draft, dataset, required(table, "date"), "date")};
  for (const Json::Member& member : table.members()) {
    if (const std::optional<Period> period = Period::named(member.key)) {
      calendar.period_starts[std::to_underlying(period->grain)] =
          field_or_column(draft, dataset, member.value, member.key);
    }
  }
}

}  // namespace

void define_calendar(Draft& draft) {
  Calendar& calendar = draft.model.calendar;
  Json seen;
  for (const Declaration& part : draft.parts) {
    for (const auto& [key, value, line] : part.settings.members()) {
      draft.guard(draft.model, [&] {
        if (key != "timezone" && key != "week_start" && key != "fiscal_year_start" && key != "calendar") return;
        if (seen.find(key) && seen[key] != value) refuse_setting(value, key, "the same in every file");
        seen.set(key, value);
        if (key == "timezone") calendar.zone = zone_of(value);
        if (key == "week_start") calendar.first_day = position_of(value, key, days);
        if (key == "fiscal_year_start") calendar.first_fiscal_month = position_of(value, key, months);
        if (key == "calendar") read_table(draft, value);
      });
    }
  }
}

Zone zone_of(const Json& name) {
  if (const std::optional<Zone> zone = Zone::named(trim(name.text()))) return *zone;
  refuse_setting(name, "timezone", "an IANA zone, such as Europe/Berlin");
}

std::optional<Grain> stored_grain(const Json& granularity) {
  const std::string name = to_lower(granularity.text());
  if (granularity.is_null() || name == "minute" || name.ends_with("second")) return std::nullopt;
  if (const std::optional<Grain> grain = grain_named(name)) return grain;
  refuse_kind(granularity, "A granularity", "one of " + join(grain_names, ", "));
}

Period period_of(const Model& model, const Json& name, std::string_view key) {
  const std::optional<Period> period = Period::named(trim(name.text()));
  if (!period) refuse_setting(name, key, "one of " + join(Period::names(), ", "));
  return model.calendar.draw(*period);
}

}  // namespace steelyard
