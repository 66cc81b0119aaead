#include "query/query.h"

#include <fmt/format.h>

#include <charconv>

#include "base/arguments.h"
#include "base/names.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/paths.h"

namespace steelyard {
namespace {

Grain read_grain(std::string_view name) {
  if (const std::optional<Grain> grain = grain_named(name)) return *grain;
  Suggestions suggestions(name, grain_names);
  for (const std::string_view grain : grain_names) {
    suggestions.offer(grain, fmt::format("{}s", grain));
    suggestions.offer(grain, grain == "day" ? "daily" : fmt::format("{}ly", grain));
  }
  throw suggestions.attach_to({"invalid_query", fmt::format("'{}' is not a grain.", excerpt(name)),
                               fmt::format("The grains are: {}.", join(grain_names, ", "))});
}

std::optional<Grain> read_grain(const Json& value, std::string_view key) {
  const std::string_view name = text_argument(value, key);
  return name.empty() ? std::nullopt : std::optional(read_grain(name));
}

std::optional<Moment> read_moment(const Json& value, std::string_view key) {
  if (text_argument(value, key).empty()) return std::nullopt;
  if (const std::optional<Moment> moment = Moment::parse(value.text())) return moment;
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

std::vector<std::string_view> read_names(const Json& list, std::string_view key) {
  std::vector<std::string_view> names;
  for_each_item(
      list, key, [&](std::string_view name) { names.push_back(name); },
      [&](const Json&) { refuse_argument(list, key, "a list of names"); });
  return names;
}

std::string_view required_text(const Json& object, std::string_view key) {
  const std::string_view text = text_argument(object[key], key);
  if (text.empty()) throw Error("invalid_query", fmt::format("{} needs `{}`.", excerpt(object.dump()), key));
  return text;
}

Query::Group read_group(const Json& item) {
  check_keys(item, "field grain as");
  Query::Group group{read_dimension(required_text(item, "field")), text_argument(item["as"], "as")};
  if (const std::optional<Grain> grain = read_grain(item["grain"], "grain")) {
    if (group.dimension.grain.value_or(*grain) != grain) refuse_argument(item, "group_by", "given one grain");
    group.dimension.grain = grain;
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
std::pair<std::int64_t, Grain> read_span(const Json& last) {
  std::int64_t count = 1;
  std::string_view unit;
  if (last.is_object()) {
    check_keys(last, "unit value");
    count = count_argument(last["value"], "value", 1).value_or(1);
    unit = required_text(last, "unit");
  } else {
    const std::string_view text = text_argument(last, "last");
    const auto [rest, failure] = std::from_chars(text.begin(), text.end(), count);
    if (failure == std::errc::result_out_of_range) count = 0;
    unit = trim({rest, text.end()});
  }
  const Grain grain = read_grain(unit);
  const std::int64_t most = grain <= Grain::Day ? 300'000 : grain == Grain::Year ? 1'000 : 4'000;
  if (count < 1 || count > most) refuse_argument(last, "last", "one or more periods, and under a thousand years");
  return {count, grain};
}

Query::Time read_time(const Json& range, std::string_view key, Moment now) {
  if (!range.is_object())
    refuse_argument(range, key, R"(an object such as {"start": "2024-01-01"} or {"last": "3 months"})");
  check_keys(range, key == "time" ? "start end last this dimension grain" : "start end last this dimension");
  Query::Time time{read_moment(range["start"], "start"), read_moment(range["end"], "end"),
                   text_argument(range["dimension"], "dimension"), read_grain(range["grain"], "grain")};
  const std::optional<Grain> current = read_grain(range["this"], "this");
  const bool has_last = !range["last"].is_blank();
  if (std::ranges::count(std::array{time.start || time.end, current.has_value(), has_last}, true) > 1) {
    throw Error("invalid_query", fmt::format("`{}` takes dates, `last` or `this`, and only one of them.", key));
  }
  if (current) {
    time.start = now.floor(*current);
    time.end = time.start->plus(1, *current);
  } else if (has_last) {
    const auto [count, grain] = read_span(range["last"]);
    time.end = now.floor(grain);
    time.start = time.end->plus(-count, grain);
  }
  if (!time.start.value_or(now).is_printable() || !time.end.value_or(now).is_printable()) {
    throw Error("invalid_query", "The time range reaches outside the years 1 to 9999.");
  }
  if (time.start && time.end && time.start >= time.end) {
    throw Error("invalid_query",
                fmt::format("The range from {} to {} is empty.", time.start->shortest(), time.end->shortest()),
                "`start` is included and `end` is not: for one day, end on the next.");
  }
  if (key == "time" && !time.start && !time.end && !time.grain) {
    throw Error("invalid_query", "`time` needs a grain or a window.",
                R"(For example, {"grain": "month"} or {"last": "3 months"}.)");
  }
  return time;
}

void refuse_unbuilt_keys(const Json& arguments) {
  for (const std::string_view key : {"segments", "fill", "totals", "timezone", "params"}) {
    if (!arguments[key].is_blank()) throw Error("invalid_query", fmt::format("This version can't apply `{}`.", key));
  }
}

}  // namespace

Query::Dimension read_dimension(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return {text};
  return {trim(text.substr(0, colon)), read_grain(trim(text.substr(colon + 1)))};
}

Query read_query(const Json& arguments) {
  refuse_unbuilt_keys(arguments);
  Query query;
  query.now = read_moment(arguments["now"], "now").value_or(Moment::now_in_utc());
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
    query.time = read_time(time, "time", query.now);
  } else if (!range.is_blank()) {
    query.time = read_time(range, "time_range", query.now);
  }

  for_each_item(
      arguments["order_by"], "order_by", [&](std::string_view text) { query.order_by.push_back(read_order(text)); },
      [&](const Json& item) {
        check_keys(item, "key desc");
        query.order_by.push_back({required_text(item, "key"), flag_argument(item["desc"], "desc")});
      });
  query.limit = count_argument(arguments["limit"], "limit");
  query.allow_overlap = flag_argument(arguments["allow_overlap"], "allow_overlap");
  for (const std::string_view path : read_names(arguments["via"], "via")) {
    query.via.append_range(split(path, trim(path_separator)));
  }
  return query;
}

}  // namespace steelyard
