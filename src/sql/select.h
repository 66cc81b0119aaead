// A SQL statement, as a tree.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "sql/expression.h"
#include "sql/source.h"

namespace steelyard::sql {

struct Select;

/// A source or a subquery, under an alias. With neither, the alias names a CTE. Or else a `series`, with no alias.
struct Table {
  std::string_view alias;
  Source source;
  std::unique_ptr<Select> subquery;
  /// A call of SERIES.
  const Expr* series = nullptr;
};

struct Join {
  /// A semi-join keeps the rows whose one value of `on` is in the one column of its subquery.
  enum class Kind : std::uint8_t { Left, Inner, Cross, Semi };

  Kind kind;
  Table table;
  ExprList on;
  /// Joins that `table` makes first, in parentheses.
  std::vector<Join> branch;
};

struct Output {
  const Expr* value;
  std::string_view name;
};

struct Select {
  bool distinct = false;
  /// Whether every column of `from` comes before `columns`.
  bool star = false;
  std::vector<Output> columns;
  Table from;
  std::vector<Join> joins;
  ExprList where;
  /// The rows are grouped by this many of the first columns.
  std::size_t grouped_columns = 0;
  ExprList having;
  /// More selects, to follow this one after UNION ALL.
  std::vector<Select> union_all;
  /// Calls of ASC and DESC.
  ExprList order_by;
  std::optional<std::int64_t> limit;
};

struct Cte {
  std::string_view name;
  Select select;
};

struct Statement {
  std::vector<Cte> with;
  Select select;
};

}  // namespace steelyard::sql
