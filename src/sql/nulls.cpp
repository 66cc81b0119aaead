#include "sql/nulls.h"

namespace steelyard::sql {

bool is_null_on_padding(const Expr& expr) {
  if (expr.kind != Expr::Kind::Call) return expr.kind == Expr::Kind::Column || expr.is_null();
  const auto is_null = [](const Expr* argument) { return is_null_on_padding(*argument); };
  if (expr.is("CASE") && expr.arguments.size() == 1) return rejects_padding(expr[0][0]);
  switch (expr.op->null_if) {
    case NullIf::Any: return std::ranges::any_of(expr.arguments, is_null);
    case NullIf::First: return is_null(expr.arguments[0]);
    case NullIf::All: return std::ranges::all_of(expr.arguments, is_null);
    default: return false;
  }
}

bool rejects_padding(const Expr& condition) {
  const auto rejects = [](const Expr* term) { return rejects_padding(*term); };
  if (condition.is("AND")) return std::ranges::any_of(condition.arguments, rejects);
  if (condition.is("OR")) return std::ranges::all_of(condition.arguments, rejects);
  return is_null_on_padding(condition.is("IS NOT NULL") ? condition[0] : condition);
}

}  // namespace steelyard::sql
