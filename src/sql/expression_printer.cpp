#include "sql/expression_printer.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/keywords.h"

namespace steelyard::sql {
namespace {

bool is_letter(char c) {
  return to_lower(c) >= 'a' && to_lower(c) <= 'z';
}

bool is_plain_word(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) &&
         std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
}

/// How tightly an argument must bind to stand between `before` and `after` in a pattern.
Precedence needed_between(std::string_view before, std::string_view after, Precedence whole) {
  const bool opens = before.ends_with('(') || before.ends_with(", ") || before.ends_with("{d}");
  const bool closes = after.starts_with(')') || after.starts_with(',') || after.starts_with(" AS ");
  if (opens && closes) return Precedence::Clause;
  // Inside a pattern's own parentheses, its precedence says nothing of the operators there.
  if (std::ranges::count(before, '(') > std::ranges::count(before, ')')) return Precedence::Atom;
  switch (whole) {
    case Precedence::Clause: return after.starts_with(" IS ") ? Precedence::Atom : whole;
    // These are ranked differently from one warehouse to the next.
    case Precedence::Not:
    case Precedence::Concatenation:
    case Precedence::Atom: return Precedence::Atom;
    case Precedence::Sum:
    case Precedence::Product:
      if (before.empty()) return whole;
      [[fallthrough]];
    default: return static_cast<Precedence>(std::to_underlying(whole) + 1);
  }
}

}  // namespace

void ExpressionPrinter::print(const Expr& expr, Precedence needed) {
  // A pattern may use an argument twice, so the text can outgrow the tree.
  if (out_.size() > max_sql_bytes) {
    throw Error("invalid_query", fmt::format("The SQL would be longer than {} MiB.", max_sql_bytes >> 20));
  }
  const Spelling* spelling = nullptr;
  Precedence precedence = Precedence::Atom;
  if (expr.kind == Expr::Kind::Call) {
    spelling = dialect_.spelling_of(expr);
    if (!spelling && !expr.op->spelling.pattern.empty()) spelling = &expr.op->spelling;
    if (spelling) precedence = spelling->precedence;
  } else if (expr.kind == Expr::Kind::Literal && is_numeric(expr.type) && expr.text.starts_with('-')) {
    precedence = Precedence::Sign;
  }

  const bool parenthesized = precedence != Precedence::Clause && precedence < needed;
  if (parenthesized) out_ += '(';
  switch (expr.kind) {
    case Expr::Kind::Literal: literal(expr); break;
    case Expr::Kind::Keyword: out_ += expr.text; break;
    case Expr::Kind::Format: format(expr.text); break;
    case Expr::Kind::TypeName:
      if (expr.type != Type::Opaque) out_ += dialect_.type_names[std::to_underlying(expr.type)];
      out_ += expr.text;
      break;
    case Expr::Kind::Column:
      if (!expr.qualifier.empty()) {
        identifier({expr.qualifier});
        out_ += '.';
      }
      identifier({expr.text, expr.quoted});
      break;
    case Expr::Kind::Call: spelling ? fill(*spelling, expr) : plain_call(expr.op->name, expr); break;
    case Expr::Kind::Native:
      if (!expr.qualifier.empty() && expr.qualifier != dialect_.name) {
        refuse(fmt::format("{} as {} defines it", expr.text, expr.qualifier));
      }
      plain_call(expr.text, expr);
      break;
    case Expr::Kind::Parameter:
    case Expr::Kind::Reference: throw Error("internal_error", "A reference reached the SQL printer.");
  }
  if (parenthesized) out_ += ')';
}

void ExpressionPrinter::identifier(Identifier name) {
  const bool is_word = !name.quoted && is_plain_word(name.text);
  if (is_word && !is_reserved(name.text)) {
    out_ += name.text;
    return;
  }
  // A keyword in quotes must still mean the name that it would be without them.
  const Dialect::Case letter_case = is_word ? dialect_.unquoted_case : Dialect::Case::Kept;
  out_ += dialect_.identifier_quote;
  for (const char c : name.text) {
    if (c == dialect_.identifier_quote) out_ += c;
    out_ += letter_case == Dialect::Case::Lower ? to_lower(c) : letter_case == Dialect::Case::Upper ? to_upper(c) : c;
  }
  out_ += dialect_.identifier_quote;
}

void ExpressionPrinter::literal(const Expr& literal) {
  if (is_calendar(literal.type) || literal.type == Type::Time) {
    out_.append(literal.type == Type::Date ? "DATE " : literal.type == Type::Time ? "TIME " : "TIMESTAMP ");
  } else if (literal.type != Type::String) {
    out_ += literal.text;
    return;
  }
  string(literal.text);
}

void ExpressionPrinter::string(std::string_view text) {
  out_ += '\'';
  for (const char c : text) {
    if (c == '\'') out_ += c;
    out_ += c;
  }
  out_ += '\'';
}

void ExpressionPrinter::format(std::string_view tokens) {
  const std::string upper = to_upper(tokens);
  std::string translated;
  for (std::string_view rest = upper; !rest.empty();) {
    const auto* token = std::ranges::find_if(format_tokens, [&](auto known) { return rest.starts_with(known); });
    if (token != format_tokens.end()) {
      translated += dialect_.formats[token - format_tokens.begin()];
      rest.remove_prefix(token->size());
    } else if (std::string_view(" -/:.,").contains(rest[0])) {
      translated += rest[0];
      rest.remove_prefix(1);
    } else {
      refuse(fmt::format("the format '{}', from '{}' on", excerpt(tokens), excerpt(rest)));
    }
  }
  string(translated);
}

void ExpressionPrinter::plain_call(std::string_view name, const Expr& call) {
  out_ += name;
  fill({"({*})"}, call);
}

void ExpressionPrinter::fill(const Spelling& spelling, const Expr& call) {
  const std::string_view pattern = spelling.pattern;
  if (pattern.empty()) refuse(call.op->name);
  if (call.distinct && !pattern.contains("{d}") && !pattern.contains("DISTINCT")) {
    refuse(fmt::format("{} with DISTINCT", call.op->name));
  }
  std::size_t done = 0;
  for (std::size_t open = 0; (open = pattern.find('{', done)) != std::string_view::npos;) {
    const std::size_t close = pattern.find('}', open);
    const std::string_view hole = pattern.substr(open + 1, close - open - 1);
    out_ += pattern.substr(done, open - done);
    done = close + 1;
    const Precedence needed = needed_between(pattern.substr(0, open), pattern.substr(done), spelling.precedence);
    if (hole == "d") {
      if (call.distinct) out_ += "DISTINCT ";
    } else if (hole[0] != '*') {
      print(call[hole[0] - '0'], needed);
    } else {
      for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        if (i > 0) out_ += hole.size() > 1 ? hole.substr(1) : ", ";
        print(call[i], needed);
      }
    }
  }
  out_ += pattern.substr(done);
}

void ExpressionPrinter::refuse(std::string_view what) const {
  throw Error("unsupported_by_dialect", fmt::format("The {} dialect can't express {}.", dialect_.name, what));
}

}  // namespace steelyard::sql
