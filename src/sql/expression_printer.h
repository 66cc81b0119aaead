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
  /// A part of a table's name.
  void identifier(Identifier name);
  /// The name of a column, or an alias. One that the warehouse would not take is replaced, the same way each time.
  void local_name(Identifier name);

 private:
  /// `window` holds the clauses of the OVER that follows the call.
  void call(const Expr& written, Precedence needed, const Expr* window = nullptr);
  void fill(const Spelling& spelling, const Expr& call, const Expr* window = nullptr);
  void over(const Expr* window);
  void literal(const Expr& literal, Precedence needed);
  void type_name(const Expr& type);
  void format(std::string_view tokens);
  void quote(std::string_view text, char mark, Dialect::Escapes escapes);
  [[noreturn]] void refuse(std::string_view what) const;

  const Dialect& dialect_;
  std::string& out_;
  /// For what the dialect rewrites.
  Arena arena_;
  Builder build_{arena_};
};

}  // namespace steelyard::sql
