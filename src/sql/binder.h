// Turns a parsed expression into a bound one. What its names mean, and what it may hold, is up to a Scope.
#pragma once

#include "sql/expression.h"
#include "sql/syntax.h"
#include "sql/vendors.h"

namespace steelyard::sql {

/// Nodes, once every field and metric is replaced by its definition.
inline constexpr std::uint32_t max_expression_size = 100'000;

/// Where in an expression something stands.
struct Place {
  bool in_aggregate = false;
  bool in_window = false;
  /// The innermost function around it that the language does not define.
  std::string_view in_native;
  /// Counted through the definitions that led here.
  int depth = 0;
};

/// Each of these refuses by throwing.
class Scope {
 public:
  virtual ~Scope() = default;

  virtual const Expr* name(const Syntax& name, const Place& place) = 0;
  /// The argument of AGG(...).
  virtual const Expr* metric(const Syntax& name, const Place& place) = 0;
  /// A call that only this scope defines, or null.
  virtual const Expr* own_function(const Syntax& /*call*/, const Place& /*place*/) { return nullptr; }
  /// By default, there are none.
  virtual const Expr* parameter(const Syntax& parameter);
  /// Called before the arguments of an aggregate, of a window function and of a native function are bound.
  virtual void admit_aggregate(const Syntax& /*call*/) {}
  virtual void admit_window(const Syntax& /*call*/) {}
  virtual void admit_native(const Syntax& /*call_or_type*/) {}
  /// What stands for `call`, whose FILTER clause has become a CASE in its argument.
  virtual const Expr* aggregate(const Expr* call, bool /*is_count_star*/) { return call; }
};

const Expr* bind(const Syntax& syntax, Scope& scope, Builder& build, const Vendor& vendor = {}, int depth = 0);

/// Refuses an expression that is known not to be true or false. `written` is its text.
const Expr* as_condition(const Expr* expr, std::string_view written);

/// The row of the function table that a name calls.
std::optional<Op> function_named(std::string_view upper_case_name);

/// The names that the language can call.
std::vector<std::string_view> function_names();

}  // namespace steelyard::sql
