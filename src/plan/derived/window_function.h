// A window function over a metric: what its two ways of being planned share.
#pragma once

#include "plan/planner.h"

namespace steelyard {

class WindowFunction {
 public:
  WindowFunction(Planner& planner, const Window& window, const sql::Expr& reference, const Origin& origin);

 protected:
  /// The groups, apart from the axis, within which the window runs.
  std::vector<std::size_t> partition_columns(std::optional<std::size_t> axis) const;
  sql::ExprList partition_by(const sql::ExprList& groups, std::optional<std::size_t> axis,
                             const std::vector<std::size_t>& columns);
  std::string frame_text(std::string_view unit) const;
  const sql::Expr* ordered(const sql::Expr* key);
  const sql::Expr* clauses(const sql::ExprList& partition, const sql::ExprList& order, const std::string& frame);
  const sql::Expr* apply(sql::ExprList inputs, const sql::Expr* over);

  Planner& planner_;
  sql::Builder& build_;
  const Window& window_;
  const sql::Expr& base_;
  const Origin& origin_;
  const Derivation& derivation_;
  sql::Exprs inputs_;
  sql::Exprs excluded_;
  std::optional<Period> reset_;
  /// How many rows before the present one the frame holds; none for all of them.
  std::optional<std::int64_t> preceding_;
};

// Each returns the metric's value, as a derivation does.
const sql::Expr* window_over_time(const WindowFunction& function);
const sql::Expr* window_over_result(const WindowFunction& function);

}  // namespace steelyard
