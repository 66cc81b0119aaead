// A question whose names are resolved against a model.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/access.h"
#include "query/query.h"

namespace steelyard {

struct BoundQuery {
  struct Group {
    /// A reference to a field or to metric_time.
    const sql::Expr* source;
    std::optional<Grain> grain;
    std::string_view name;
  };

  struct Range {
    const sql::Expr* source;
    std::optional<Moment> start;
    /// Excluded.
    std::optional<Moment> end;
  };

  struct Order {
    /// Among the groups and then the metrics.
    std::size_t column;
    bool descending;
  };

  std::vector<Group> groups;
  std::vector<MetricId> metrics;
  /// Over fields, metric_time and groups.
  sql::ExprList row_filters;
  /// Over metrics and groups.
  sql::ExprList result_filters;
  std::optional<Range> range;
  std::vector<Order> order;
  std::optional<std::int64_t> limit;
  std::vector<RelationshipId> via;
  bool allow_overlap = false;
  Moment now;
};

BoundQuery bind_query(const Query& query, const Access& access, sql::Builder& build);

/// A reference to the field that `name` names, or to metric_time.
const sql::Expr* bind_source(std::string_view name, const Access& access, sql::Builder& build);

/// Whether the field can have grains and ranges, as far as the model says.
inline bool is_on_calendar(const Field& field) {
  return field.is_time && (field.type == Type::Unknown || is_calendar(field.type));
}

/// Refuses a grain or a range on `field`, and offers its dataset's time fields.
[[noreturn]] void refuse_non_time(const Access& access, FieldId field, Type type);

}  // namespace steelyard
