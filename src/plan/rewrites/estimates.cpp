#include "plan/rewrites/estimates.h"

#include <cmath>

namespace steelyard {
namespace {

/// Statistics count timestamps, and not their days.
constexpr double most_days_assumed = 3'660;
/// System R's guess for a filter that statistics can't weigh.
constexpr double share_assumed = 1.0 / 3;

}  // namespace

EarlyGroups::EarlyGroups(const Subject& subject, JoinTree::NodeId end) : subject_(subject), end_(end) {
  for (const JoinTree::Node& node : std::span(subject.nodes()).subspan(end)) {
    if (node.is_dropped) continue;
    const bool is_calendar = node.relationship && !node.step;
    for (const sql::Expr* key : node.near) add_columns_of(*key, is_calendar ? most_days_assumed : INFINITY);
    for (const sql::Expr* condition : node.conditions) add_columns_of(*condition, INFINITY);
  }
  for (std::size_t i = 0; i < subject.scan.groups.size(); ++i) {
    const std::optional<Period> period = subject.query.groups[i].period;
    add_columns_of(*subject.scan.groups[i], period && period->grain >= Grain::Day ? most_days_assumed : INFINITY);
  }
}

double EarlyGroups::rows_in_each() const {
  double rows = subject_.size_of(0)->rows;
  for (const sql::Expr* filter : subject_.scan.filters) rows *= share_kept_by(*filter);
  return rows / count_;
}

void EarlyGroups::add_columns_of(const sql::Expr& expr, double most_values) {
  sql::for_each(expr, [&](const sql::Expr& part) {
    if (part.kind != sql::Expr::Kind::Column || subject_.scan.joins.node_of(part) >= end_ || is_grouped_by(part)) {
      return;
    }
    columns_.push_back(&part);
    count_ *= std::min(distinct_values_of(part), most_values);
  });
}

bool EarlyGroups::is_grouped_by(const sql::Expr& column) const {
  return std::ranges::any_of(columns_, [&](const sql::Expr* one) { return sql::same(*one, column); });
}

double EarlyGroups::distinct_values_of(const sql::Expr& column) const {
  const TableSize* size = subject_.size_of(subject_.scan.joins.node_of(column));
  if (!size || size->rows == 0) return INFINITY;
  const auto known =
      std::ranges::find_if(size->columns, [&](const auto& one) { return same_name(one.name, column.text); });
  return known == size->columns.end() ? size->rows : known->distinct_values;
}

/// Of the rows of a group. A filter on what is grouped by drops whole groups, and so keeps the others as they are.
double EarlyGroups::share_kept_by(const sql::Expr& filter) const {
  const auto varies_in_group = [&](const sql::Expr& part) {
    return part.kind == sql::Expr::Kind::Column && !is_grouped_by(part);
  };
  if (!sql::any_of(filter, varies_in_group)) return 1;
  if (filter.is("AND")) {
    double share = 1;
    for (const sql::Expr* term : filter.arguments) share *= share_kept_by(*term);
    return share;
  }
  const bool picks_values = (filter.is("=") || filter.is("IN")) && filter[0].kind == sql::Expr::Kind::Column;
  const double values = picks_values ? distinct_values_of(filter[0]) : INFINITY;
  if (std::isinf(values)) return share_assumed;
  return std::min(1.0, static_cast<double>(filter.is("IN") ? filter[1].arguments.size() : 1) / values);
}

}  // namespace steelyard
