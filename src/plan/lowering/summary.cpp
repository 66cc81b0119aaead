#include "plan/lowering/summary.h"

#include "base/text.h"
#include "model/partials.h"
#include "plan/lowering/tables.h"
#include "plan/periods.h"

namespace steelyard {

using sql::Expr;

namespace {

/// The name of the first column that `expr` reads; empty where it reads none.
std::string_view first_column_in(const Expr& expr) {
  std::string_view name;
  sql::any_of(expr, [&](const Expr& part) { return part.kind == Expr::Kind::Column && !(name = part.text).empty(); });
  return name;
}

}  // namespace

const Expr* Summarizer::carry(const Expr* expr, std::string_view name) {
  const auto is_day = [&](const Expr& part) {
    return std::ranges::any_of(summary_.days, [&](const Expr* day) { return sql::same(*day, part); });
  };
  const std::string_view column = first_column_in(*expr);
  if (!column.empty() && joins_.last_node_of(*expr) < summary_.end && !sql::any_of(*expr, is_day)) {
    return add(keys_, expr, name.empty() ? column : name);
  }
  // A larger part might fail on the rows from which a CASE around it keeps it.
  return build_.rewrite(expr, [&](const Expr& part) -> const Expr* {
    const bool is_key = (is_day(part) || part.kind == Expr::Kind::Column) && joins_.last_node_of(part) < summary_.end;
    return is_key ? add(keys_, &part, first_column_in(part)) : nullptr;
  });
}

const Expr* Summarizer::with_carried_arguments(const Expr& call) {
  return build_.rewrite_arguments(call, [&](const Expr* argument) { return carry(argument); });
}

const Expr* Summarizer::aggregate(const Expr& call) {
  if (!has_partials(call)) {
    const Expr* carried = with_carried_arguments(call);
    return call.is("COUNT") && is_only_key(call[0]) ? build_.call("COUNT", {&(*carried)[0]}) : carried;
  }
  const auto partial_column = [&](const Expr* partial) {
    const std::string_view input = first_column_in(*partial);
    return add(partials_, partial,
               build_.keep(to_lower(partial->op->name).append("_").append(input.empty() ? "rows" : input)));
  };
  return from_partials(call, partial_column, build_);
}

sql::Table Summarizer::finish() {
  rows_.columns = keys_;
  rows_.columns.append_range(partials_);
  rows_.grouped_columns = keys_.size();
  // With no GROUP BY, even no rows would give one.
  if (keys_.empty()) {
    rows_.having = {build_.call(">", {build_.call("COUNT", {build_.keyword("*")}), build_.number("0")})};
  }
  return subquery(std::move(rows_), alias_);
}

Summarizer::Appearances Summarizer::finish_by_appearances(const Expr* member, const Expr* day, std::int64_t most_days) {
  day = carry(day);
  sql::Select counted;
  sql::ExprList partition;
  for (const sql::Output& key : keys_) {
    counted.columns.push_back({column_of(key), key.name});
    if (key.name != day->text) partition.push_back(counted.columns.back().value);
  }
  // It is a key of its own even where it is a group too, since it alone is counted away.
  partition.push_back(column_of(keys_.emplace_back(member, names_.claim("member", build_))));

  sql::Select ordered = select_from({finish()});
  ordered.star = true;
  const Expr* over = build_.call(
      "CLAUSES", {build_.call("PARTITION BY", partition), build_.call("ORDER BY", {build_.call("ASC", {day})})});
  ordered.columns = {{build_.call("OVER", {build_.call("LEAD", {day}), over}), names_.claim("seen_again", build_)}};
  const Expr* again = column_of(ordered.columns.front());

  counted.from = subquery(std::move(ordered), alias_);
  const Expr* is_soon = build_.call("<=", {again, shift(day, most_days, Grain::Day, build_)});
  const Expr* next_day =
      column_of(counted.columns.emplace_back(build_.when(is_soon, again), names_.claim("next_day", build_)));
  counted.grouped_columns = counted.columns.size();
  const Expr* members = column_of(
      counted.columns.emplace_back(build_.call("COUNT", {partition.back()}), names_.claim("members", build_)));
  return {subquery(std::move(counted), alias_), members, next_day};
}

bool Summarizer::is_only_key(const Expr& expr) const {
  return summary_.is_never_repeated && keys_.size() == 1 && sql::same(*keys_.front().value, expr);
}

const Expr* Summarizer::add(std::vector<sql::Output>& columns, const Expr* value, std::string_view name) {
  const auto known =
      std::ranges::find_if(columns, [&](const sql::Output& one) { return sql::same(*one.value, *value); });
  return column_of(known != columns.end() ? *known : columns.emplace_back(value, names_.claim(name, build_)));
}

const Expr* Summarizer::column_of(const sql::Output& output) {
  return build_.column(alias_, {output.name}, output.value->type);
}

}  // namespace steelyard
