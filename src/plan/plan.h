// How a query is to be answered, in no particular dialect.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plan/join_tree.h"
#include "query/bound_query.h"

namespace steelyard {

/// How a scan makes sure that each home row counts once in a group.
enum class Counting : std::uint8_t {
  /// No join repeats a row, or no measure minds.
  Directly,
  /// What lies beyond each fan-out is cut down to its distinct keys and groups before it is joined.
  ReducingFirst,
  /// The home's rows are numbered before the joins, and made distinct after them.
  Deduplicating,
};

/// One pass over a home's rows, which gives one row for each group. Its expressions are SQL over `joins`.
struct Scan {
  JoinTree joins;
  /// What metric_time is here, if the query uses it.
  std::optional<FieldId> time_field;
  /// Whether its measure brings an inner join, which would drop rows from any other.
  bool is_exclusive = false;
  sql::ExprList groups;
  sql::ExprList filters;
  Counting counting = Counting::Directly;
  /// The paths that were sought for the query's own fields.
  std::vector<PathRequest> routes;

  DatasetId home() const { return joins.nodes().front().dataset; }
};

struct PlannedMeasure {
  std::size_t scan;
  const sql::Expr* call;
  /// The first metric that needed it.
  MetricId metric;
};

/// A claim of uniqueness on which the answer depends.
struct KeyClaim {
  DatasetId dataset;
  const Key* key;
};

/// A period whose figures are not those of a whole one.
struct PartialPeriod {
  std::size_t column;
  Grain grain;
  Moment start;
  /// Otherwise it holds the present.
  bool is_cut_by_range;

  Warning warning() const;
};

/// References to groups, measures and metrics count in this plan's own lists.
struct Plan {
  std::vector<Scan> scans;
  std::vector<PlannedMeasure> measures;
  Texts group_names;
  /// Over measures and groups. The first `shown_metrics` are columns; only result filters need the rest.
  std::vector<sql::Output> metrics;
  std::size_t shown_metrics = 0;
  /// Over metrics and groups.
  sql::ExprList result_filters;
  std::vector<BoundQuery::Order> order;
  std::optional<std::int64_t> limit;

  std::vector<KeyClaim> keys;
  /// Time fields whose type would have been of use, had it been known.
  std::vector<FieldId> untyped_fields;
  std::vector<std::string> assumptions;
  std::vector<Warning> warnings;
  std::vector<PartialPeriod> partial_periods;

  Texts columns() const;
};

/// `query` and `context` must outlive the plan.
Plan make_plan(const BoundQuery& query, const Context& context);

template <class T>
void add_once(std::vector<T>& items, T item) {
  if (!std::ranges::contains(items, item)) items.push_back(std::move(item));
}

}  // namespace steelyard
