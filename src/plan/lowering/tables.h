// The tables that one statement reads: datasets as its caller may see them, and its own CTEs.
#pragma once

#include <optional>
#include <vector>

#include "plan/join_tree.h"
#include "sql/select.h"

namespace steelyard {

class Tables {
 public:
  explicit Tables(const Context& context) : context_(context) {}

  /// The rows of `table` for which all of `conditions` hold.
  struct Rows {
    sql::Table table;
    sql::ExprList conditions;
  };
  /// A node's dataset under its alias, with its filters, its policies and its computed columns.
  Rows rows_of(JoinTree& joins, JoinTree::NodeId node);

  /// Adds a CTE, and returns the name that it got.
  std::string_view define(std::string_view name, sql::Select select);

  sql::Statement finish(sql::Select select);
  /// The datasets read so far from which policies remove rows.
  const std::vector<DatasetId>& restricted() const { return restricted_; }

 private:
  /// The CTE of a dataset's visible rows; empty where all are. `as_parent` leaves out policies that don't propagate.
  std::string_view visible_rows(DatasetId dataset, bool as_parent);
  std::optional<sql::Join> join_to_visible(JoinTree& own, RelationshipId relationship);
  sql::Table table_of(DatasetId dataset, std::string_view alias, std::string_view cte) const;

  struct Visible {
    DatasetId dataset;
    bool as_parent;
    std::string_view cte;
  };

  const Context& context_;
  std::vector<sql::Cte> ctes_;
  UniqueNames names_;
  std::vector<Visible> visible_;
  Texts guarded_;
  std::vector<DatasetId> open_;
  std::size_t cycles_cut_ = 0;
  std::vector<DatasetId> restricted_;
};

/// A select of `rows` with no columns yet.
sql::Select select_from(Tables::Rows rows);
sql::Table subquery(sql::Select select, std::string_view alias);

}  // namespace steelyard
