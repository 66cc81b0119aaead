// Window functions over the result's own rows: ranks, values, and frames that don't run over time.
#include <fmt/format.h>

#include "plan/derived/axis.h"
#include "plan/derived/window_function.h"

namespace steelyard {
namespace {

using sql::Expr;
using sql::ExprList;

class ResultWindow : WindowFunction {
 public:
  explicit ResultWindow(const WindowFunction& function) : WindowFunction(function) {}

  const Expr* plan() {
    if (planner_.query.widened_axis && window_.partition != Window::Partition::TimeBucket) refuse_widened(origin_);
    ExprList values;
    Origin inner = origin_;
    inner.is_in_window = true;
    for (const Expr* input : inputs_) values.push_back(planner_.value_of(input, inner));
    if (std::ranges::any_of(values, &Expr::has_window)) {
      throw Error("unsupported_metric", fmt::format("'{}' ranks a metric that is a rank itself.", origin_.metric));
    }
    const bool needs_axis = window_.is_by_time || reset_ || window_.partition == Window::Partition::TimeBucket;
    const std::optional<std::size_t> axis =
        find_axis(planner_, base_, origin_, window_.partition == Window::Partition::TimeBucket);
    if (needs_axis && !axis) refuse_missing_axis(planner_, origin_);

    ExprList groups;
    for (std::size_t i = 0; i < planner_.query.groups.size(); ++i) groups.push_back(planner_.group(i));
    // Rows that only other metrics have, and the NULL bucket, are set apart and get no value.
    ExprList membership;
    if (const Expr* has_rows = planner_.has_rows(base_, inner)) membership.push_back(has_rows);
    if (window_.is_by_time) membership.push_back(build_.call("IS NOT NULL", {groups[axis.value_or(0)]}));

    ExprList partition = partition_by(groups, axis, partition_columns(axis));
    if (!membership.empty()) {
      partition.push_back(build_.when(build_.all(membership), build_.number("1"), build_.number("0")));
    }
    const ExprList order = result_order(window_.is_by_time ? groups[axis.value_or(0)] : values[0], groups);
    const Expr* value = apply(values, clauses(partition, order, result_frame()));
    return membership.empty() ? value : build_.when(build_.all(membership), value);
  }

 private:
  ExprList result_order(const Expr* key, const ExprList& groups) {
    const sql::Op function = window_.function;
    if (window_.frame == Window::Frame::WholePartition && function->role != sql::Role::Window) return {};
    ExprList order = {ordered(key)};
    // The others would settle a tie by chance.
    const bool ties_are_equal = window_.includes_ties || (window_.frame == Window::Frame::Ranking &&
                                                          function != "ROW_NUMBER" && function != "NTILE");
    for (const Expr* group : ties_are_equal ? ExprList() : groups) {
      if (group != key) order.push_back(build_.call("ASC", {group}));
    }
    return order;
  }

  std::string result_frame() const {
    if (window_.frame == Window::Frame::Preceding) return frame_text(window_.includes_ties ? "RANGE" : "ROWS");
    const bool takes_frame =
        window_.frame == Window::Frame::WholePartition && window_.function->role == sql::Role::Window;
    return takes_frame ? "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING" : "";
  }
};

}  // namespace

const Expr* window_over_result(const WindowFunction& function) {
  return ResultWindow(function).plan();
}

}  // namespace steelyard
