// How a question is to be answered, in no particular dialect.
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
  /// Where a row counts in several periods: the span that says in which, and the SERIES that repeats it.
  const Span* span = nullptr;
  const sql::Expr* series = nullptr;
  sql::ExprList groups;
  sql::ExprList filters;
  Counting counting = Counting::Directly;

  struct Route {
    DatasetId to;
    std::optional<RelationshipId> role;
    JoinTree::NodeId node;
  };
  /// The paths that have been sought for the query's own fields.
  std::vector<Route> routes;

  DatasetId home() const { return joins.nodes().front().dataset; }
};

/// A select that has no columns yet, and what it can give.
struct Relation {
  sql::Select select;
  sql::ExprList groups;
  /// Where these stand for a plan's slots, those that it does not have are null.
  sql::ExprList values;
  /// Whether the values are aggregate calls, so that the select must be grouped.
  bool aggregates = false;
};

/// One value of one input: an aggregate of a scan, or a column of a stage.
struct Slot {
  /// None for a stage's.
  std::optional<std::size_t> scan;
  const sql::Expr* value;
  /// The first metric that needed it.
  std::string_view metric;
  /// Whether it is 0, and not NULL, in a group for which its input has no row.
  bool is_count = false;
};

/// A CTE that is left-joined to the merged rows, and adds none. With no condition, it has one row.
struct Lookup {
  std::string_view cte;
  sql::ExprList on;
};

/// The time bucket along which a window runs, or missing periods are filled.
struct Axis {
  std::size_t column;
  Period period;
  /// The range, where it is on this axis.
  std::optional<Moment> start;
  std::optional<Moment> end;
};

/// Its inputs, scans and stages, are merged by group. References to groups, measures and metrics count in its own
/// lists.
struct Plan {
  std::vector<Scan> scans;
  /// Rows that come from the answers to other questions, which are CTEs already.
  std::vector<Relation> stages;
  std::vector<Slot> slots;
  std::optional<Axis> fill;
  std::vector<Lookup> lookups;
  Texts group_names;
  bool lists_records = false;
  /// Over slots, groups and the columns of lookups. The first `shown_metrics` are columns; result filters need the
  /// rest.
  std::vector<sql::Output> metrics;
  std::size_t shown_metrics = 0;
  /// Over metrics and groups.
  sql::ExprList result_filters;
  std::vector<BoundQuery::Order> order;
  std::optional<std::int64_t> limit;

  Texts columns() const;
};

/// A claim of uniqueness on which the answer depends.
struct KeyClaim {
  DatasetId dataset;
  const Key* key;
  /// Where rows may share the key, so long as their intervals don't overlap.
  const Validity* validity = nullptr;
};

/// A period whose figures are not those of a whole one.
struct PartialPeriod {
  std::size_t column;
  Period period;
  Moment start;
  /// Otherwise it holds the present.
  bool is_cut_by_range;

  Warning warning() const;
};

/// A CTE, as the rest of the statement reads it.
struct Stored {
  std::string_view cte;
  sql::ExprList groups;
  sql::ExprList values;

  Relation read() const;
};

/// What planning one statement has found out, and has to say.
struct Notes {
  std::vector<std::string> assumptions;
  std::vector<Warning> warnings;
  std::vector<PartialPeriod> partial_periods;
  std::vector<KeyClaim> keys;
  /// Time fields whose type would have been of use, had it been known.
  std::vector<FieldId> untyped_fields;
  /// What metric_time has stood for.
  std::vector<FieldId> time_fields;
  Texts parameters;

  /// How a CTE came about: as the answer to a question, or as `summary` says.
  struct Step {
    std::string_view cte;
    std::string summary;
    Plan plan;
  };
  std::vector<Step> steps;
  /// Of questions that are being planned for one another.
  int depth = 0;

  void assume(std::string assumption) { add_once(assumptions, std::move(assumption)); }
  void warn(std::string code, std::string message) { add_once(warnings, {std::move(code), std::move(message)}); }
  void claim(KeyClaim claim);
};

}  // namespace steelyard
