#include "query/query.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "base/arguments.h"
#include "base/names.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/paths.h"

namespace steelyard {
namespace {

std::optional<Period> read_period(const Json& value, std::string_view key) {
  const std::string_view name = text_argument(value, key);
  return name.empty() ? std::nullopt : std::optional(period_named(name));
}

std::optional<Query::Timestamp> read_timestamp(const Json& value, std::string_view key) {
  if (text_argument(value, key).empty()) return std::nullopt;
  if (const std::optional<Moment> moment = Moment::parse(value.text())) {
    return {{*moment, has_utc_offset(value.text())}};
  }
  refuse_argument(value, key, "a date such as 2024-01-31, or a time such as 2024-01-31T13:00:00");
}

/// Calls `read_text` or `read_object` for each item. One string in place of the list holds items between commas.
void for_each_item(const Json& list, std::string_view key, auto&& read_text, auto&& read_object) {
  const std::vector<std::string_view> texts = split(list.is_string() ? list.text() : std::string_view(), ",");
  if (texts.size() + list.items().size() > max_query_items) {
    throw Error("invalid_query", fmt::format("`{}` has more than {} items.", key, max_query_items));
  }
  for (const std::string_view text : texts) read_text(text);
  if (list.is_string()) return;
  for (const Json& item : one_or_many(list)) {
    if (!item.is_string() && !item.is_object()) refuse_argument(list, key, "a list of names");
    item.is_string() ? read_text(trim(item.text())) : read_object(item);
  }
}

std::string_view required_text(const Json& object, std::string_view key) {
  const std::string_view text = text_argument(object[key], key);
  if (text.empty()) throw Error("invalid_query", fmt::format("{} needs `{}`.", excerpt(object.dump()), key));
  return text;
}

Query::Group read_group(const Json& item) {
  check_keys(item, "field grain as");
  Query::Group group{read_dimension(required_text(item, "field")), text_argument(item["as"], "as")};
  if (const std::optional<Period> period = read_period(item["grain"], "grain")) {
    if (group.dimension.period.value_or(*period) != period) refuse_argument(item, "group_by", "given one grain");
    group.dimension.period = period;
  }
  if (group.alias.size() > 128 || group.alias.contains('\0')) refuse_argument(item["as"], "as", "a short name");
  return group;
}

/// `-revenue`, or `revenue desc` as SQL has it.
Query::Order read_order(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) return {trim(text.substr(1)), text.starts_with('-')};
  const std::size_t space = text.rfind(' ');
  const std::string_view direction = space == std::string_view::npos ? "" : text.substr(space + 1);
  if (!same_name(direction, "asc") && !same_name(direction, "desc")) return {text};
  return {trim(text.substr(0, space)), same_name(direction, "desc")};
}

/// `"3 months"`, `"month"` or `{"unit": "month", "value": 3}`.
Query::Time::Last read_last(const Json& last) {
  std::int64_t count = 1;
  std::string_view unit;
  if (last.is_object()) {
    check_keys(last, "unit value");
    count = count_argument(last["value"], "value", 1).value_or(1);
    unit = required_text(last, "unit");
  } else {
    const std::string_view text = text_argument(last, "last");
    const auto [stop, failure] = std::from_chars(text.begin(), text.end(), count);
    if (failure == std::errc::result_out_of_range) count = 0;
    unit = trim({stop, text.end()});
  }
  const Period period = period_named(unit);
  if (!Duration{count, period.grain}.is_in_bounds()) {
    refuse_argument(last, "last", "one or more periods, and under a thousand years");
  }
  return {count, period};
}

Query::Time read_time(const Json& range, std::string_view key) {
  if (!range.is_object()) {
    refuse_argument(range, key, R"(an object such as {"start": "2024-01-01"} or {"last": "3 months"})");
  }
  check_keys(range, key == "time"      ? "start end last this dimension grain"
                    : key == "compare" ? "start end last this"
                                       : "start end last this dimension");
  const Query::Time time{read_timestamp(range["start"], "start"),
                         read_timestamp(range["end"], "end"),
                         range["last"].is_blank() ? std::nullopt : std::optional(read_last(range["last"])),
                         read_period(range["this"], "this"),
                         text_argument(range["dimension"], "dimension"),
                         read_period(range["grain"], "grain")};
  if (std::ranges::count(std::array{time.start || time.end, time.current.has_value(), time.last.has_value()}, true) >
      1) {
    throw Error("invalid_query", fmt::format("`{}` takes dates, `last` or `this`, and only one of them.", key));
  }
  if (key == "time" && !time.has_range() && !time.period) {
    throw Error("invalid_query", "`time` needs a grain or a window.",
                R"(For example, {"grain": "month"} or {"last": "3 months"}.)");
  }
  return time;
}

Query::Comparison read_comparison(const Json& compare) {
  if (compare.is_object()) return {.baseline = read_time(compare, "compare")};
  if (compare.is_true() || same_name(compare.text(), "previous")) return {};
  if (const std::optional<Duration> offset = Duration::parse(compare.text())) return {offset};
  refuse_argument(compare, "compare", R"("previous", how far back as in "1 year", or {"start", "end"})");
}

std::optional<Zone> read_zone(const Json& value) {
  const std::string_view name = text_argument(value, "timezone");
  const std::optional<Zone> zone = name.empty() ? std::nullopt : Zone::named(name);
  if (!zone && !name.empty()) refuse_argument(value, "timezone", "an IANA zone, such as Europe/Berlin");
  return zone;
}

}  // namespace

std::vector<std::string_view> read_names(const Json& list, std::string_view key) {
  std::vector<std::string_view> names;
  for_each_item(
      list, key, [&](std::string_view name) { names.push_back(name); },
      [&](const Json&) { refuse_argument(list, key, "a list of names"); });
  return names;
}

Period period_named(std::string_view name) {
  if (const std::optional<Period> period = Period::named(name)) return *period;
  Suggestions suggestions(name, Period::names());
  for (const std::string_view grain : grain_names) {
    suggestions.offer(grain, fmt::format("{}s", grain));
    suggestions.offer(grain, grain == "day" ? "daily" : fmt::format("{}ly", grain));
  }
  throw suggestions.attach_to({"invalid_query", fmt::format("'{}' is not a grain.", excerpt(name)),
                               fmt::format("The grains are: {}.", join(grain_names, ", "))});
}

Query::Dimension read_dimension(std::string_view text) {
  const auto [field, period] = split_period(text);
  return {field, period};
}

Query::Time read_time_range(const Json& range) {
  return read_time(range, "time_range");
}

Query read_query(const Json& arguments) {
  Query query;
  query.now = read_timestamp(arguments["now"], "now").value_or({Moment::now_in_utc(), true});
  query.zone = read_zone(arguments["timezone"]);
  query.params = &arguments["params"];
  if (!query.params->is_null() && !query.params->is_object()) refuse_argument(*query.params, "params", "an object");
  query.metrics = read_names(arguments["metrics"], "metrics");
  for_each_item(
      arguments["group_by"], "group_by",
      [&](std::string_view text) { query.group_by.push_back({read_dimension(text)}); },
      [&](const Json& item) { query.group_by.push_back(read_group(item)); });

  query.where_sql = text_argument(arguments["where_sql"], "where_sql");
  query.context_filter = text_argument(arguments["context_filter"], "context_filter");
  for_each_item(
      arguments["filters"], "filters",
      [&](std::string_view) {
        refuse_argument(arguments["filters"], "filters", "a list of {field, op, value}; SQL goes in `where_sql`");
      },
      [&](const Json& item) {
        check_keys(item, "field op value");
        query.filters.push_back(
            {read_dimension(required_text(item, "field")), required_text(item, "op"), &item["value"]});
      });

  const Json& range = arguments["time_range"];
  if (const Json& time = arguments["time"]; !time.is_null()) {
    if (!range.is_blank()) throw Error("invalid_query", "Give `time` or `time_range`, not both.");
    query.time = read_time(time, "time");
  } else if (!range.is_blank()) {
    query.time = read_time_range(range);
  }
  if (!arguments["compare"].is_blank()) query.compare = read_comparison(arguments["compare"]);
  query.segments = read_names(arguments["segments"], "segments");

  for_each_item(
      arguments["order_by"], "order_by", [&](std::string_view text) { query.order_by.push_back(read_order(text)); },
      [&](const Json& item) {
        check_keys(item, "key desc");
        query.order_by.push_back({required_text(item, "key"), flag_argument(item["desc"], "desc")});
      });
  query.limit = count_argument(arguments["limit"], "limit");
  query.fill = flag_argument(arguments["fill"], "fill");
  query.totals = flag_argument(arguments["totals"], "totals");
  query.allow_overlap = flag_argument(arguments["allow_overlap"], "allow_overlap");
  for (const std::string_view path : read_names(arguments["via"], "via")) {
    query.via.append_range(split(path, trim(path_separator)));
  }
  query.skipped_rewrites = Rewrites::named(read_names(arguments["skip_rewrites"], "skip_rewrites"), "invalid_query");
  return query;
}

}  // namespace steelyard
