#include "sql/printer.h"

#include "base/names.h"
#include "sql/expression_printer.h"

namespace steelyard::sql {
namespace {

/// In BigQuery's HAVING, a column named `orders` hides the table `orders`.
bool hides_table(const Select& select) {
  return !select.having.empty() && std::ranges::any_of(select.columns, [&](const Output& column) {
    return same_name(column.name, select.from.alias) || std::ranges::any_of(select.joins, [&](const Join& join) {
             return same_name(column.name, join.table.alias);
           });
  });
}

std::string numbered_column(std::size_t index) {
  return "column_" + std::to_string(index + 1);
}

class StatementPrinter {
 public:
  StatementPrinter(const Dialect& dialect, Layout layout, std::string& out)
      : expressions_(dialect, out),
        names_(dialect.names),
        clauses_(dialect.clauses),
        pretty_(layout == Layout::Pretty),
        out_(out) {}

  void statement(const Statement& statement) {
    ctes_ = statement.with;
    for (const Cte& cte : statement.with) {
      out_ += &cte == statement.with.data() ? "WITH " : ", ";
      expressions_.local_name({cte.name});
      out_ += " AS ";
      subquery(cte.select);
    }
    if (!statement.with.empty()) new_line();
    select(statement.select);
    if (!clauses_.settings.empty()) clause(clauses_.settings);
  }

 private:
  enum class Naming : std::uint8_t { AsGiven, ByNumber };

  void select(const Select& select) {
    if (select.order_by.empty() || clauses_.sorts_by_aliases) {
      rows(select);
    } else {
      out_ += "SELECT * FROM ";
      parenthesized([&] { rows(select); });
      out_.append(clauses_.before_table_alias).append("unsorted");
    }
    for (std::size_t i = 0; i < select.order_by.size(); ++i) {
      i == 0 ? clause("ORDER BY ") : append(", ");
      expressions_.print(*select.order_by[i]);
    }
    if (!select.limit || *select.limit > clauses_.max_limit) return;
    clause(clauses_.before_limit);
    out_.append(std::to_string(*select.limit)).append(clauses_.after_limit);
  }

  void rows(const Select& select) {
    branch(select, select.union_all);
    for (const Select& next : select.union_all) {
      clause("UNION ALL");
      new_line();
      rows(next);
    }
  }

  /// One SELECT of a union, with `later` ones to follow.
  void branch(const Select& select, std::span<const Select> later = {}) {
    if (!hides_table(select)) {
      clauses(select, later, Naming::AsGiven);
      return;
    }
    for (std::size_t i = 0; i < select.columns.size(); ++i) {
      out_.append(i == 0 ? "SELECT " : ", ").append(numbered_column(i)).append(" AS ");
      expressions_.local_name({select.columns[i].name});
    }
    clause("FROM ");
    parenthesized([&] { clauses(select, later, Naming::ByNumber); });
    out_.append(clauses_.before_table_alias).append("filtered");
  }

  void clauses(const Select& select, std::span<const Select> later, Naming naming) {
    out_ += select.distinct ? "SELECT DISTINCT" : "SELECT";
    columns(select, later, naming);
    from(select);
    where(select);
    for (std::size_t i = 0; i < select.grouped_columns; ++i) {
      i == 0 ? clause("GROUP BY ") : append(", ");
      clauses_.groups_by_position ? append(std::to_string(i + 1)) : expressions_.print(*select.columns[i].value);
    }
    conditions("HAVING ", select.having);
  }

  void columns(const Select& select, std::span<const Select> later, Naming naming) {
    ++depth_;
    if (select.star) {
      new_line();
      expressions_.local_name({select.from.alias});
      out_ += ".*";
    }
    for (std::size_t i = 0; i < select.columns.size(); ++i) {
      if (select.star || i > 0) out_ += ',';
      new_line();
      const auto& [value, name] = select.columns[i];
      value->is_null() ? null_column(i, later) : expressions_.print(*value);
      const bool has_name = value->kind == Expr::Kind::Column && value->text == name && !value->quoted;
      if (has_name && clauses_.drops_qualifiers && naming == Naming::AsGiven) continue;
      out_ += " AS ";
      naming == Naming::AsGiven ? expressions_.local_name({name}) : append(numbered_column(i));
    }
    --depth_;
  }

  /// We may not know the column's type, so a NULL that needs one gets it by reading no row of a select that has it.
  void null_column(std::size_t index, std::span<const Select> later) {
    const auto typed = std::ranges::find_if(
        later, [&](const Select& next) { return !next.star && !next.columns[index].value->is_null(); });
    if (clauses_.types_unions_as_a_whole || typed == later.begin() || typed == later.end()) {
      append("NULL");
      return;
    }
    out_ += "(SELECT ";
    expressions_.local_name({typed->columns[index].name});
    out_ += " FROM ";
    parenthesized([&] { branch(*typed); });
    out_.append(clauses_.before_table_alias).append("typed WHERE 1 = 0)");
  }

  void from(const Select& select) {
    const bool reads_table = !select.from.alias.empty() || select.from.series;
    if (!reads_table && clauses_.one_row_table.empty()) return;
    clause("FROM ");
    reads_table ? table(select.from) : append(clauses_.one_row_table);
    joins(select.joins);
  }

  void joins(std::span<const Join> all) {
    for (const Join& join : all) {
      if (join.kind == Join::Kind::Semi) continue;
      clause(join.kind == Join::Kind::Left ? "LEFT JOIN " : join.kind == Join::Kind::Inner ? "JOIN " : "CROSS JOIN ");
      if (join.branch.empty()) {
        table(join.table);
      } else {
        parenthesized([&] {
          table(join.table);
          joins(join.branch);
        });
      }
      for (std::size_t i = 0; i < join.on.size(); ++i) {
        out_ += i == 0 ? " ON " : " AND ";
        expressions_.print(*join.on[i], Precedence::And);
      }
    }
  }

  void where(const Select& select) {
    const auto is_semi = [](const Join& join) { return join.kind == Join::Kind::Semi; };
    conditions("WHERE ", select.where, std::ranges::any_of(select.joins, is_semi));
    bool is_first = select.where.empty();
    for (const Join& join : select.joins) {
      if (!is_semi(join)) continue;
      start_term("WHERE ", std::exchange(is_first, false));
      expressions_.print(*join.on.front(), Precedence::Concatenation);
      out_ += " IN ";
      subquery(*join.table.subquery);
    }
  }

  void conditions(std::string_view keyword, Exprs terms, bool has_more = false) {
    for (std::size_t i = 0; i < terms.size(); ++i) {
      start_term(keyword, i == 0);
      expressions_.print(*terms[i], terms.size() > 1 || has_more ? Precedence::And : Precedence::Clause);
    }
  }

  void start_term(std::string_view keyword, bool is_first) { clause(is_first ? keyword : pretty_ ? "  AND " : "AND "); }

  void table(const Table& table) {
    if (table.series) {
      expressions_.print(*table.series);
      return;
    }
    const std::span<const Identifier> name = table.source.name;
    const bool is_cte = name.size() == 1 && std::ranges::contains(ctes_, name[0].text, &Cte::name);
    for (const Identifier& part : name) {
      if (&part != name.data()) out_ += '.';
      is_cte ? expressions_.local_name(part) : expressions_.identifier(part);
    }
    const bool is_own_alias = name.size() == 1 && name[0] == Identifier{table.alias};
    if (is_own_alias && (!names_.allows || names_.allows(table.alias))) return;
    if (table.subquery) subquery(*table.subquery);
    if (!table.source.query.empty()) out_.append("(").append(table.source.query).append(")");
    if (table.subquery || !name.empty() || !table.source.query.empty()) out_ += clauses_.before_table_alias;
    expressions_.local_name({table.alias});
  }

  void subquery(const Select& inner) {
    parenthesized([&] { select(inner); });
  }

  void parenthesized(auto&& print_inside) {
    out_ += '(';
    ++depth_;
    if (pretty_) new_line();
    print_inside();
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
  const Dialect::Names& names_;
  const Dialect::Clauses& clauses_;
  std::span<const Cte> ctes_;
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

std::string print(const Source& table, const Dialect& dialect) {
  std::string out;
  ExpressionPrinter printer(dialect, out);
  for (const Identifier& part : table.name) {
    if (!out.empty()) out += '.';
    printer.identifier(part);
  }
  return out;
}

std::string print(const Expr& expr, const Dialect& dialect) {
  std::string out;
  ExpressionPrinter(dialect, out).print(expr);
  return out;
}

}  // namespace steelyard::sql
