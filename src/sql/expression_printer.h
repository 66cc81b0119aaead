// Writes expressions, names and strings in a dialect. Nothing else quotes.
#pragma once

#include <string>
#include <string_view>

#include "sql/dialect.h"
#include "sql/expression.h"

namespace steelyard::sql {

inline constexpr std::size_t max_sql_bytes = std::size_t{4} << 20;

/// Appends to `out`. Refuses what the dialect can't say with `unsupported_by_dialect`.
class ExpressionPrinter {
 public:
  ExpressionPrinter(const Dialect& dialect, std::string& out) : dialect_(dialect), out_(out) {}

  /// `expr` must hold no reference. It gets parentheses if it binds more loosely than `needed`.
  void print(const Expr& expr, Precedence needed = Precedence::Clause);
  void identifier(Identifier name);

 private:
  void literal(const Expr& literal);
  void string(std::string_view text);
  void format(std::string_view tokens);
  void plain_call(std::string_view name, const Expr& call);
  void fill(const Spelling& spelling, const Expr& call);
  [[noreturn]] void refuse(std::string_view what) const;

  const Dialect& dialect_;
  std::string& out_;
};

}  // namespace steelyard::sql
