// A question as its caller wrote it: checked for shape, but with no name looked up.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/calendar.h"
#include "base/json.h"

namespace steelyard {

inline constexpr std::string_view query_keys =
    "metrics group_by where_sql context_filter filters segments time_range time order_by limit fill totals "
    "allow_overlap via timezone params";

/// Of metrics, of grouped fields, of filters, and so on.
inline constexpr std::size_t max_query_items = 200;

/// Its texts are views into the arguments that it was read from, which is how an error says what to mend.
struct Query {
  /// A field or `metric_time`, perhaps at a grain.
  struct Dimension {
    std::string_view field;
    std::optional<Grain> grain;
  };

  struct Group {
    Dimension dimension;
    std::string_view alias;
  };

  struct Filter {
    Dimension dimension;
    std::string_view op;
    const Json* value;
  };

  struct Time {
    /// `end` is excluded. A relative range has been resolved.
    std::optional<Moment> start;
    std::optional<Moment> end;
    std::string_view dimension;
    std::optional<Grain> grain;
  };

  struct Order {
    std::string_view key;
    bool descending = false;
  };

  std::vector<std::string_view> metrics;
  std::vector<Group> group_by;
  std::string_view where_sql;
  std::string_view context_filter;
  std::vector<Filter> filters;
  Time time;
  std::vector<Order> order_by;
  std::optional<std::int64_t> limit;
  bool allow_overlap = false;
  std::vector<std::string_view> via;
  Moment now;
};

/// Reads the `query_keys` and `now` of `arguments`, and leaves its other keys to the caller.
Query read_query(const Json& arguments);

/// Reads `field` or `field:grain`.
Query::Dimension read_dimension(std::string_view text);

}  // namespace steelyard
