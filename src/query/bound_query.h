// A question whose names are resolved against a model.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/access.h"
#include "query/query.h"

namespace steelyard {

/// With `totals`, the last column: 1 in the row of totals, and 0 in the others.
inline constexpr std::string_view total_column = "is_total";

/// Planning a derived metric asks questions of its own, which are altered copies of the caller's.
struct BoundQuery {
  struct Group {
    /// A reference to a field or to metric_time.
    const sql::Expr* source;
    std::optional<Period> period;
    std::string_view name;
  };

  struct Output {
    std::string_view name;
    /// As a metric's expression is.
    const sql::Expr* value;
    /// What metric_time is for all its measures, if that is settled already.
    std::optional<FieldId> time_field;
    /// Whether the fields in its measures are joined as the query's are, and not as the model's.
    bool follows_query_paths = false;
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
  std::vector<Output> metrics;
  /// Where the rows come from when there is no metric. By default, the grouped dataset that reaches the others.
  std::optional<DatasetId> rows_of;
  /// What metric_time is for them, and a condition on them in the model's own terms.
  std::optional<FieldId> rows_time_field;
  const sql::Expr* row_condition = nullptr;
  /// Whether each of those rows is listed, and not each different combination of the groups.
  bool lists_records = false;
  /// Over fields and metric_time.
  sql::ExprList row_filters;
  /// Those of the row filters that even a fixed level of detail obeys.
  sql::ExprList context_filters;
  /// Over metrics and groups.
  sql::ExprList result_filters;
  std::optional<Range> range;
  /// The source of the time bucket whose range a window has widened, to read its history.
  const sql::Expr* widened_axis = nullptr;
  std::vector<Order> order;
  std::optional<std::int64_t> limit;
  std::vector<RelationshipId> via;
  bool allow_overlap = false;
  bool fill = false;
  bool totals = false;
  Rewrites skipped_rewrites;

  // The rest are read from the caller's own question alone.

  /// Those that it adds; their references count on from the model's.
  std::vector<Derivation> derivations;
  const Json* params = nullptr;
  Zone zone;
  bool names_zone = false;
  /// Like every moment here, a reading in `zone`.
  Moment now;
  /// Set while a range counts periods of a calendar table that has not been read; see `settle_ranges`.
  struct Unsettled {
    Query::Time time;
    std::optional<Query::Comparison> comparison;
  };
  std::optional<Unsettled> unsettled;

  Texts group_names() const {
    Texts names;
    names.reserve(groups.size());
    for (const Group& group : groups) names.push_back(group.name);
    return names;
  }
};

BoundQuery bind_query(const Query& query, const Access& access, sql::Builder& build);

/// A reference to the field that `name` names, or to metric_time.
const sql::Expr* bind_source(std::string_view name, const Access& access, sql::Builder& build);

/// As a query would write it.
std::string name_of_source(const Model& model, const sql::Expr& source);
/// Refuses a source that can have no grain or range.
void require_calendar(const Access& access, const sql::Expr& source);

/// The start of `source`'s period, as a filter refers to it.
const sql::Expr* bucket_of(const sql::Expr* source, Period period, sql::Builder& build);

/// Whether the field can have grains and ranges, as far as the model says.
inline bool is_on_calendar(const Field& field) {
  return field.is_time && (field.type == Type::Unknown || is_calendar(field.type));
}

/// Refuses a grain or a range on `field`, and offers its dataset's time fields.
[[noreturn]] void refuse_non_time(const Access& access, FieldId field, Type type);

}  // namespace steelyard
