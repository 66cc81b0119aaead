#include "sql/parser.h"

#include <fmt/format.h>

#include <array>
#include <utility>
#include <vector>

#include "base/text.h"
#include "sql/lexer.h"

namespace steelyard::sql {
namespace {

using Nodes = std::vector<const Syntax*>;

struct Infix {
  std::string_view symbol;
  Op op;
  Precedence precedence;
};

constexpr auto infixes = std::to_array<Infix>({
    {"=", "=", Precedence::Comparison},
    {"==", "=", Precedence::Comparison},
    {"<>", "<>", Precedence::Comparison},
    {"!=", "<>", Precedence::Comparison},
    {"<", "<", Precedence::Comparison},
    {"<=", "<=", Precedence::Comparison},
    {">", ">", Precedence::Comparison},
    {">=", ">=", Precedence::Comparison},
    {"+", "+", Precedence::Sum},
    {"-", "-", Precedence::Sum},
    {"*", "*", Precedence::Product},
    {"/", "/", Precedence::Product},
    {"%", "%", Precedence::Product},
});

/// Recursive descent, one function for each level of precedence. No word is reserved: a keyword counts as one only
/// where it can't be a name, so a column may be called `order` or `end`.
class Parser {
 public:
  Parser(std::string_view text, Arena& arena, const Vendor& vendor)
      : lexer_(text, arena, vendor), arena_(arena), token_(lexer_.next()), following_(lexer_.next()) {}

  const Syntax& whole() {
    const Syntax* root = expression();
    if (token_.is(";")) refuse_expression("An expression can't hold `;` or a second statement.");
    if (token_.kind != Token::Kind::End) refuse("an operator or the end");
    return *root;
  }

 private:
  /// Counts one level of recursion for as long as it lives.
  struct Descent {
    explicit Descent(int& depth) : depth(++depth) {
      if (depth > max_expression_depth) {
        refuse_expression(fmt::format("The expression is nested more than {} deep.", max_expression_depth));
      }
    }
    ~Descent() { --depth; }
    int& depth;
  };

  const Syntax* expression() {
    const Descent descent(depth_);
    return chain("OR", &Parser::conjunction);
  }

  const Syntax* conjunction() { return chain("AND", &Parser::negation); }
  const Syntax* concatenation() { return chain("||", &Parser::sum); }
  const Syntax* sum() { return arithmetic(Precedence::Sum, &Parser::product); }
  const Syntax* product() { return arithmetic(Precedence::Product, &Parser::signed_value); }

  /// One flat node for a run of one associative operator, so that a long run is not a deep tree.
  const Syntax* chain(Op op, const Syntax* (Parser::*operand)()) {
    const char* start = here();
    const Syntax* first = (this->*operand)();
    if (!token_.is(op->name)) return first;
    Nodes operands = {first};
    while (accept(op->name)) operands.push_back((this->*operand)());
    return operation(op, operands, start);
  }

  const Syntax* arithmetic(Precedence level, const Syntax* (Parser::*operand)()) {
    const char* start = here();
    const Syntax* left = (this->*operand)();
    while (const Infix* infix = accept_infix(level)) left = operation(infix->op, {left, (this->*operand)()}, start);
    return left;
  }

  const Syntax* negation() {
    if (!token_.is("NOT") || !starts_value(following_)) return comparison();
    const Descent descent(depth_);
    const char* start = advance().written.data();
    return operation("NOT", {negation()}, start);
  }

  const Syntax* comparison() {
    const char* start = here();
    const Syntax* left = concatenation();
    if (const Infix* infix = accept_infix(Precedence::Comparison)) {
      left = operation(infix->op, {left, concatenation()}, start);
    } else if (accept("NOT")) {
      left = token_.is("IN") ? membership("NOT IN", left, start) : operation("NOT", {predicate(left, start)}, start);
    } else if (token_.is("IN")) {
      left = membership("IN", left, start);
    } else if (token_.is("BETWEEN") || token_.is("LIKE") || token_.is("ILIKE")) {
      left = predicate(left, start);
    }
    return accept("IS") ? is_test(left, start) : left;
  }

  const Syntax* membership(Op op, const Syntax* value, const char* start) {
    expect("IN");
    expect("(");
    const Nodes values = list(&Parser::expression);
    expect(")");
    return operation(op, {value, operation("LIST", values, start)}, start);
  }

  const Syntax* predicate(const Syntax* value, const char* start) {
    if (accept("BETWEEN")) {
      const Syntax* low = concatenation();
      expect("AND");
      return operation("BETWEEN", {value, low, concatenation()}, start);
    }
    const bool ignores_case = accept("ILIKE");
    if (!ignores_case && !accept("LIKE")) refuse("IN, BETWEEN, LIKE or ILIKE");
    const Syntax* pattern = concatenation();
    if (!accept("ESCAPE")) return operation(ignores_case ? Op("ILIKE") : Op("LIKE"), {value, pattern}, start);
    const auto cased = [&](const Syntax* text) { return ignores_case ? function("LOWER", {text}, start) : text; };
    return operation("LIKE ESCAPE", {cased(value), cased(pattern), cased(concatenation())}, start);
  }

  const Syntax* is_test(const Syntax* value, const char* start) {
    const bool negated = accept("NOT");
    if (accept("NULL")) return operation(negated ? Op("IS NOT NULL") : Op("IS NULL"), {value}, start);
    const bool tests_truth = token_.is("TRUE") || token_.is("FALSE");
    if (!tests_truth && !(accept("DISTINCT") && accept("FROM"))) refuse("NULL, TRUE, FALSE or DISTINCT FROM");
    const Op op = negated == tests_truth ? Op("IS DISTINCT FROM") : Op("IS NOT DISTINCT FROM");
    return operation(op, {value, tests_truth ? primary() : concatenation()}, start);
  }

  const Syntax* signed_value() {
    const char* start = here();
    if (token_.is("-") || token_.is("+")) {
      const Descent descent(depth_);
      return advance().is("-") ? operation("NEGATE", {signed_value()}, start) : signed_value();
    }
    const Syntax* value = primary();
    while (accept("::")) value = operation("CAST", {value, type_name()}, start);
    return value;
  }

  const Syntax* primary() {
    const char* start = here();
    if (token_.kind == Token::Kind::Number) return literal(Type::Decimal, advance().value, start);
    if (token_.kind == Token::Kind::String) return literal(Type::String, advance().value, start);
    if (accept("(")) {
      const Syntax* inner = expression();
      expect(")");
      return inner;
    }
    if (following_.kind == Token::Kind::Word && accept(":")) {
      return make({.kind = Syntax::Kind::Parameter, .text = advance().value}, {}, start);
    }
    if (!token_.is_name()) refuse("a value");
    if (token_.kind == Token::Kind::Word && !following_.is(".")) {
      if (const Syntax* special = keyword_form(start)) return special;
    }
    return name_or_call(start);
  }

  const Syntax* keyword_form(const char* start) {
    if (accept("NULL")) return literal(Type::Unknown, "NULL", start);
    if (accept("TRUE")) return literal(Type::Boolean, "TRUE", start);
    if (accept("FALSE")) return literal(Type::Boolean, "FALSE", start);
    if (token_.is("CURRENT_DATE") || token_.is("CURRENT_TIME") || token_.is("CURRENT_TIMESTAMP")) {
      return following_.is("(") ? nullptr : function(advance().value, {}, start);
    }
    if ((token_.is("SELECT") && (starts_value(following_) || following_.is("*"))) ||
        (token_.is("EXISTS") && following_.is("(")) || (token_.is("WITH") && starts_value(following_))) {
      refuse_expression("An expression can't hold a subquery.");
    }
    if (token_.is("CASE") && starts_value(following_)) return case_form(start);
    if (token_.is("INTERVAL") && starts_value(following_) && !following_.is_name()) return interval(start);
    if (following_.kind == Token::Kind::String) return typed_literal(start);
    if (!following_.is("(")) return nullptr;
    if (token_.is("CAST")) return cast("CAST", start);
    if (token_.is("TRY_CAST") || token_.is("SAFE_CAST")) return cast("TRY_CAST", start);
    return token_.is("TRIM") ? trim_form(start) : nullptr;
  }

  const Syntax* typed_literal(const char* start) {
    const bool is_timestamp = token_.is("TIMESTAMP") || token_.is("TIMESTAMP_NTZ") || token_.is("DATETIME");
    if (!is_timestamp && !token_.is("DATE") && !token_.is("TIME")) return nullptr;
    const Type type = is_timestamp ? Type::DateTime : token_.is("DATE") ? Type::Date : Type::Time;
    advance();
    return literal(type, advance().value, start);
  }

  const Syntax* case_form(const char* start) {
    expect("CASE");
    Nodes parts;
    if (!token_.is("WHEN")) parts.push_back(expression());
    do {
      expect("WHEN");
      const Syntax* condition = expression();
      expect("THEN");
      parts.push_back(operation("WHEN", {condition, expression()}, start));
    } while (token_.is("WHEN"));
    if (accept("ELSE")) parts.push_back(operation("ELSE", {expression()}, start));
    expect("END");
    return operation("CASE", parts, start);
  }

  /// INTERVAL '3 days', INTERVAL '3' DAY or INTERVAL 3 DAY.
  const Syntax* interval(const char* start) {
    expect("INTERVAL");
    if (token_.kind == Token::Kind::String) {
      if (const std::vector<std::string_view> words = split(token_.value, " "); words.size() == 2) {
        advance();
        const Syntax* unit = literal(Type::String, words[1], start);
        return operation("INTERVAL", {unit, literal(Type::String, words[0], start)}, start);
      }
    }
    const Descent descent(depth_);
    const Syntax* count = signed_value();
    if (token_.kind != Token::Kind::Word) refuse("one count and one unit, as in INTERVAL '3' DAY,");
    return operation("INTERVAL", {literal(Type::String, advance().value, start), count}, start);
  }

  const Syntax* cast(Op op, const char* start) {
    advance();
    expect("(");
    const Syntax* value = expression();
    expect("AS");
    const Syntax* type = type_name();
    expect(")");
    return operation(op, {value, type}, start);
  }

  const Syntax* type_name() {
    const char* start = here();
    if (token_.kind != Token::Kind::Word) refuse("a type");
    std::string_view name = advance().value;
    if (!accept("PRECISION")) accept("VARYING");
    Nodes parameters;
    if (accept("(")) {
      parameters = list(&Parser::whole_number);
      expect(")");
    }
    if (token_.is("WITH") || token_.is("WITHOUT")) {
      if (advance().is("WITH")) name = "TIMESTAMPTZ";
      expect("TIME");
      expect("ZONE");
    }
    return make({.kind = Syntax::Kind::TypeName, .text = name}, parameters, start);
  }

  /// TRIM(text), TRIM(text, characters) or TRIM(LEADING characters FROM text).
  const Syntax* trim_form(const char* start) {
    advance();
    expect("(");
    const std::string_view name = accept("LEADING") ? "LTRIM" : accept("TRAILING") ? "RTRIM" : "TRIM";
    accept("BOTH");
    Nodes arguments = token_.is("FROM") ? Nodes() : list(&Parser::expression);
    if (accept("FROM")) arguments.insert(arguments.begin(), expression());
    expect(")");
    return function(name, arguments, start);
  }

  const Syntax* name_or_call(const char* start) {
    Token last = advance();
    Syntax name{.kind = Syntax::Kind::Name};
    bool all_words = last.kind == Token::Kind::Word;
    while (accept(".")) {
      if (!token_.is_name()) refuse("a name");
      name.qualifier = name.qualifier.empty() ? last.value : arena_.copy(qualified(name.qualifier, last.value));
      last = advance();
      all_words &= last.kind == Token::Kind::Word;
    }
    name.text = last.value;
    name.quoted = last.kind == Token::Kind::QuotedName;
    if (!all_words || !accept("(")) return make(name, {}, start);
    return call(name.qualifier.empty() ? last.value : arena_.copy(qualified(name.qualifier, last.value)), last, start);
  }

  static std::string qualified(std::string_view qualifier, std::string_view name) {
    if (std::ranges::count(qualifier, '.') > 2) refuse_expression("A name has more than four parts.");
    return fmt::format("{}.{}", qualifier, name);
  }

  const Syntax* call(std::string_view name, const Token& last_word, const char* start) {
    Syntax call{.kind = Syntax::Kind::Function, .text = name};
    call.distinct = token_.is("DISTINCT") && starts_value(following_) && accept("DISTINCT");
    const Nodes arguments = call_arguments(last_word);
    expect(")");
    if (accept("WITHIN")) {
      for (const std::string_view word : {"GROUP", "(", "ORDER", "BY"}) expect(word);
      call.within_group = sort_key();
      expect(")");
    }
    if (accept("FILTER")) {
      for (const std::string_view word : {"(", "WHERE"}) expect(word);
      call.filter = expression();
      expect(")");
    }
    if (accept("OVER")) call.over = window();
    return make(call, arguments, start);
  }

  Nodes call_arguments(const Token& name) {
    const char* start = here();
    if (token_.is(")")) return {};
    if (accept("*")) return {keyword("*", start)};
    const Descent descent(depth_);
    Nodes arguments = {name.is("POSITION") ? concatenation() : expression()};
    // POSITION(a IN b), EXTRACT(a FROM b) and SUBSTRING(a FROM b FOR c) put words between their arguments.
    const bool takes_words = name.is("POSITION") || name.is("EXTRACT") || name.is("SUBSTRING");
    while (accept(",") || (takes_words && (accept("IN") || accept("FROM") || accept("FOR")))) {
      arguments.push_back(expression());
    }
    return arguments;
  }

  const Syntax* window() {
    const char* start = here();
    expect("(");
    Nodes clauses;
    if (accept("PARTITION")) {
      expect("BY");
      clauses.push_back(operation("PARTITION BY", list(&Parser::expression), start));
    }
    if (accept("ORDER")) {
      expect("BY");
      clauses.push_back(operation("ORDER BY", list(&Parser::sort_key), start));
    }
    if (token_.is("ROWS") || token_.is("RANGE")) {
      const std::string unit = to_upper(advance().value);
      const bool has_end = accept("BETWEEN");
      const std::string first = frame_bound();
      if (has_end) expect("AND");
      const std::string last = has_end ? frame_bound() : "CURRENT ROW";
      clauses.push_back(keyword(arena_.copy(fmt::format("{} BETWEEN {} AND {}", unit, first, last)), start));
    }
    expect(")");
    return operation("CLAUSES", clauses, start);
  }

  std::string frame_bound() {
    if (accept("CURRENT")) {
      expect("ROW");
      return "CURRENT ROW";
    }
    const std::string_view distance = accept("UNBOUNDED") ? "UNBOUNDED" : whole_number()->text;
    if (!token_.is("PRECEDING") && !token_.is("FOLLOWING")) refuse("PRECEDING or FOLLOWING");
    return fmt::format("{} {}", distance, to_upper(advance().value));
  }

  const Syntax* sort_key() {
    const char* start = here();
    const Syntax* key = expression();
    const bool descending = !accept("ASC") && accept("DESC");
    if (!accept("NULLS") || accept("LAST")) return operation(descending ? Op("DESC") : Op("ASC"), {key}, start);
    expect("FIRST");
    return operation(descending ? Op("DESC NULLS FIRST") : Op("ASC NULLS FIRST"), {key}, start);
  }

  const Syntax* whole_number() {
    if (token_.kind != Token::Kind::Number || !std::ranges::all_of(token_.value, is_digit)) refuse("a whole number");
    return primary();
  }

  Nodes list(const Syntax* (Parser::*item)()) {
    Nodes items;
    do {
      if (items.size() == max_list_length) {
        refuse_expression(fmt::format("A list has more than {} values.", max_list_length));
      }
      items.push_back((this->*item)());
    } while (accept(","));
    return items;
  }

  // Tokens

  static bool starts_value(const Token& token) {
    if (token.kind == Token::Kind::Symbol) return token.is("(") || token.is("-") || token.is("+") || token.is(":");
    constexpr std::array joiners = {"AND", "OR", "IS", "IN", "LIKE", "ILIKE", "BETWEEN", "THEN", "ELSE", "AS"};
    return token.kind != Token::Kind::End && std::ranges::none_of(joiners, [&](auto word) { return token.is(word); });
  }

  const char* here() const { return token_.written.data(); }

  Token advance() {
    previous_ = std::exchange(token_, std::exchange(following_, lexer_.next()));
    return previous_;
  }

  bool accept(std::string_view word) {
    if (!token_.is(word)) return false;
    advance();
    return true;
  }

  const Infix* accept_infix(Precedence level) {
    if (token_.kind != Token::Kind::Symbol) return nullptr;
    for (const Infix& infix : infixes) {
      if (infix.precedence == level && accept(infix.symbol)) return &infix;
    }
    return nullptr;
  }

  void expect(std::string_view word) {
    if (!accept(word)) refuse(fmt::format("`{}`", word));
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    const std::string after = previous_.written.empty() ? "" : fmt::format(" after `{}`", excerpt(previous_.written));
    const std::string found = token_.written.empty() ? "the end" : fmt::format("`{}`", excerpt(token_.written));
    const char* hint = previous_.is_name() && token_.is_name() ? "Put a name that has spaces in double quotes."
                       : expected == "`)`" || token_.is(")")   ? "Check that the parentheses match."
                                                               : "";
    refuse_expression(fmt::format("Expected {}{}, but found {}.", expected, after, found), hint);
  }

  // Nodes

  const Syntax* make(Syntax node, const Nodes& arguments, const char* start) {
    node.arguments = arena_.copy(std::span(arguments));
    node.written = {start, previous_.written.data() + previous_.written.size()};
    return arena_.make(node);
  }

  const Syntax* operation(Op op, const Nodes& operands, const char* start) {
    return make({.kind = Syntax::Kind::Operator, .op = op}, operands, start);
  }

  const Syntax* function(std::string_view name, const Nodes& arguments, const char* start) {
    return make({.kind = Syntax::Kind::Function, .text = name}, arguments, start);
  }

  const Syntax* literal(Type type, std::string_view text, const char* start) {
    return make({.kind = Syntax::Kind::Literal, .type = type, .text = text}, {}, start);
  }

  const Syntax* keyword(std::string_view text, const char* start) {
    return make({.kind = Syntax::Kind::Keyword, .text = text}, {}, start);
  }

  Lexer lexer_;
  Arena& arena_;
  Token previous_;
  Token token_;
  Token following_;
  int depth_ = 0;
};

}  // namespace

const Syntax& parse(std::string_view text, Arena& arena, const Vendor& vendor) {
  if (text.size() > max_expression_bytes) {
    refuse_expression(fmt::format("The expression is longer than {} KiB.", max_expression_bytes >> 10));
  }
  return Parser(text, arena, vendor).whole();
}

}  // namespace steelyard::sql
