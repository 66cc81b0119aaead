#include "policy/barrier.h"

#include <algorithm>
#include <array>

#include "sql/literals.h"

namespace steelyard {
namespace {

using sql::Expr;

constexpr auto connectives = std::to_array<sql::Op>({"AND", "OR", "NOT", "IS NULL", "IS NOT NULL", "LIST"});
/// A longer number can widen its column to a decimal that overflows.
constexpr std::size_t max_number_length = 15;

/// Whether comparing them converts no value of a row to a type that it may not fit.
bool are_comparable(const Expr& left, const Expr& right) {
  if (right.is("LIST")) {
    return std::ranges::all_of(right.arguments, [&](const Expr* item) { return are_comparable(left, *item); });
  }
  if (right.kind == Expr::Kind::Literal) {
    if (right.is_null() || right.type == Type::String) return true;
    if (is_numeric(right.type) && right.text.size() > max_number_length) return false;
  }
  if (is_calendar(left.type) && is_calendar(right.type)) return true;
  if (is_numeric(left.type) && is_numeric(right.type) && right.kind == Expr::Kind::Literal) return true;
  return left.type == right.type && left.type != Type::Unknown && left.type != Type::Opaque;
}

/// Of the call itself, whatever its arguments may do.
bool never_fails(const Expr& call) {
  if (std::ranges::any_of(connectives, [&](sql::Op op) { return call.is(op); })) return true;
  if (call.is("DATE_TRUNC")) return is_calendar(call[1].type);
  if (call.is("CAST")) return is_calendar(call[0].type) && is_calendar(call.type);
  return call.kind == Expr::Kind::Call && sql::compares_values(call.op) &&
         std::ranges::all_of(call.arguments.subspan(1),
                             [&](const Expr* other) { return are_comparable(call[0], *other); });
}

}  // namespace

bool FilterRisk::is_in(const sql::Select& select) {
  const auto is_in_table = [&](const sql::Table& table) { return table.subquery && is_in(*table.subquery); };
  const auto is_risky = [&](const Expr* expr) { return may_fail(*expr); };
  if (is_in_table(select.from) || std::ranges::any_of(select.joins, is_in_table, &sql::Join::table) ||
      std::ranges::any_of(select.where, is_risky) || std::ranges::any_of(select.having, is_risky) ||
      std::ranges::any_of(select.union_all, [&](const sql::Select& next) { return is_in(next); })) {
    return true;
  }
  for (const sql::Output& column : select.columns) {
    if (is_risky(column.value)) risky_columns_.push_back(column.name);
  }
  return false;
}

bool FilterRisk::may_fail(const Expr& expr) const {
  if (expr.kind == Expr::Kind::Column) return std::ranges::contains(risky_columns_, expr.text);
  if (expr.kind != Expr::Kind::Call && expr.kind != Expr::Kind::Native) return false;
  // These see only the rows that every filter has kept.
  if (expr.is("OVER") || (expr.kind == Expr::Kind::Call && expr.op->role == sql::Role::Aggregate)) return false;
  const bool reads_rows = sql::any_of(expr, [](const Expr& part) { return part.kind == Expr::Kind::Column; });
  return reads_rows && (!never_fails(expr) ||
                        std::ranges::any_of(expr.arguments, [&](const Expr* below) { return may_fail(*below); }));
}

}  // namespace steelyard
