#include "sql/printer.h"

#include "sql/expression_printer.h"

namespace steelyard::sql {
namespace {

class StatementPrinter {
 public:
  StatementPrinter(const Dialect& dialect, Layout layout, std::string& out)
      : expressions_(dialect, out), pretty_(layout == Layout::Pretty), out_(out) {}

  void statement(const Statement& statement) {
    for (const Cte& cte : statement.with) {
      out_ += &cte == statement.with.data() ? "WITH " : ", ";
      expressions_.identifier({cte.name});
      out_ += " AS ";
      subquery(cte.select);
    }
    if (!statement.with.empty()) new_line();
    select(statement.select);
  }

 private:
  void select(const Select& select) {
    out_ += select.distinct ? "SELECT DISTINCT" : "SELECT";
    columns(select);
    clause("FROM ");
    table(select.from);
    for (const Join& join : select.joins) {
      clause(join.kind == Join::Kind::Left ? "LEFT JOIN " : join.kind == Join::Kind::Inner ? "JOIN " : "CROSS JOIN ");
      table(join.table);
      for (std::size_t i = 0; i < join.on.size(); ++i) {
        out_ += i == 0 ? " ON " : " AND ";
        expressions_.print(*join.on[i], Precedence::And);
      }
    }
    conditions("WHERE ", select.where);
    for (std::size_t i = 1; i <= select.grouped_columns; ++i) {
      i == 1 ? clause("GROUP BY ") : append(", ");
      out_ += std::to_string(i);
    }
    conditions("HAVING ", select.having);
    for (const Select& next : select.union_all) {
      clause("UNION ALL");
      new_line();
      this->select(next);
    }
    for (std::size_t i = 0; i < select.order_by.size(); ++i) {
      i == 0 ? clause("ORDER BY ") : append(", ");
      expressions_.print(*select.order_by[i]);
    }
    if (select.limit) clause("LIMIT " + std::to_string(*select.limit));
  }

  void columns(const Select& select) {
    ++depth_;
    if (select.star) {
      new_line();
      expressions_.identifier({select.from.alias});
      out_ += ".*";
    }
    for (const Output& column : select.columns) {
      if (select.star || &column != select.columns.data()) out_ += ',';
      new_line();
      expressions_.print(*column.value);
      const Expr& value = *column.value;
      if (value.kind == Expr::Kind::Column && value.text == column.name && !value.quoted) continue;
      out_ += " AS ";
      expressions_.identifier({column.name});
    }
    --depth_;
  }

  void conditions(std::string_view keyword, Exprs terms) {
    for (std::size_t i = 0; i < terms.size(); ++i) {
      clause(i == 0 ? keyword : pretty_ ? "  AND " : "AND ");
      expressions_.print(*terms[i], terms.size() > 1 ? Precedence::And : Precedence::Clause);
    }
  }

  void table(const Table& table) {
    if (table.series) {
      expressions_.print(*table.series);
      return;
    }
    const std::span<const Identifier> name = table.source.name;
    for (const Identifier& part : name) {
      if (&part != name.data()) out_ += '.';
      expressions_.identifier(part);
    }
    if (name.size() == 1 && name[0] == Identifier{table.alias}) return;
    if (table.subquery) subquery(*table.subquery);
    if (!table.source.query.empty()) out_.append("(").append(table.source.query).append(")");
    if (table.subquery || !name.empty() || !table.source.query.empty()) out_ += " AS ";
    expressions_.identifier({table.alias});
  }

  void subquery(const Select& inner) {
    out_ += '(';
    ++depth_;
    if (pretty_) new_line();
    select(inner);
    --depth_;
    if (pretty_) new_line();
    out_ += ')';
  }

  void clause(std::string_view start) {
    new_line();
    append(start);
  }

  void append(std::string_view text) { out_ += text; }

  void new_line() {
    out_ += pretty_ ? '\n' : ' ';
    if (pretty_) out_.append(2 * depth_, ' ');
  }

  ExpressionPrinter expressions_;
  bool pretty_;
  std::string& out_;
  std::size_t depth_ = 0;
};

}  // namespace

std::string print(const Statement& statement, const Dialect& dialect, Layout layout) {
  std::string out;
  out.reserve(1000);
  StatementPrinter(dialect, layout, out).statement(statement);
  return out;
}

std::string print(const Expr& expr, const Dialect& dialect) {
  std::string out;
  ExpressionPrinter(dialect, out).print(expr);
  return out;
}

}  // namespace steelyard::sql
