// The operators of `filters`, whose values come as JSON and are never read as SQL.
#include <fmt/format.h>

#include <array>

#include "base/arguments.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "query/filters.h"
#include "sql/lexer.h"
#include "sql/literals.h"
#include "sql/parser.h"

namespace steelyard {
namespace {

struct Operator {
  std::string_view name;
  sql::Op op;
  bool is_negated = false;
};

constexpr auto operators = std::to_array<Operator>({
    {"=", "="},
    {"==", "="},
    {"eq", "="},
    {"!=", "<>"},
    {"<>", "<>"},
    {"ne", "<>"},
    {"neq", "<>"},
    {"<", "<"},
    {"lt", "<"},
    {"<=", "<="},
    {"lte", "<="},
    {">", ">"},
    {"gt", ">"},
    {">=", ">="},
    {"gte", ">="},
    {"in", "IN"},
    {"not_in", "NOT IN"},
    {"between", "BETWEEN"},
    {"not_between", "BETWEEN", true},
    {"like", "LIKE"},
    {"not_like", "LIKE", true},
    {"ilike", "ILIKE"},
    {"not_ilike", "ILIKE", true},
    {"contains", "CONTAINS"},
    {"not_contains", "CONTAINS", true},
    {"starts_with", "STARTSWITH"},
    {"ends_with", "ENDSWITH"},
    {"is_null", "IS NULL"},
    {"is_not_null", "IS NOT NULL"},
});

const Operator& operator_named(std::string_view written) {
  std::string name = to_lower(written);
  std::ranges::replace(name, ' ', '_');
  const auto* known = std::ranges::find(operators, name, &Operator::name);
  if (known != operators.end()) return *known;
  Suggestions suggestions(written);
  for (const Operator& other : operators) suggestions.offer(other.name);
  suggestions.offer("=", "equals");
  suggestions.offer("!=", "not_equals");
  throw suggestions.attach_to(
      {"unsupported_filter", fmt::format("`filters` has no operator '{}'.", excerpt(written)),
       "Use =, !=, <, <=, >, >=, in, not_in, between, like, contains, is_null or is_not_null."});
}

}  // namespace

const sql::Expr* structured_condition(const Query::Filter& filter, const sql::Expr* subject, sql::Builder& build) {
  const auto& [name, op, is_negated] = operator_named(filter.op);
  const std::span<const Json> values = one_or_many(*filter.value);
  const bool takes_list = op == "IN" || op == "NOT IN";
  if (std::ranges::any_of(values, &Json::is_null) || (filter.value->is_null() && op->min_arguments > 1)) {
    sql::refuse_expression(fmt::format("`{}` needs a `value` that is not null.", name),
                           "Nothing equals null: use is_null or is_not_null.");
  }
  if (takes_list ? values.empty() || values.size() > sql::max_list_length : values.size() + 1 != op->min_arguments) {
    const std::string wanted =
        takes_list ? fmt::format("1 to {}", sql::max_list_length) : std::to_string(op->min_arguments - 1);
    sql::refuse_expression(fmt::format("`{}` has {} values, and takes {}.", name, values.size(), wanted));
  }

  sql::ExprList operands = {subject};
  for (const Json& value : values) {
    const bool is_text = subject->type == Type::String && value.is_number();
    operands.push_back(is_text ? build.string(value.text()) : sql::literal_of(value, build));
  }
  if (takes_list) operands = {subject, build.call("LIST", std::span(operands).subspan(1))};
  const sql::Expr* condition = sql::compares_values(op) ? sql::compare(op, operands, build) : build.call(op, operands);
  return is_negated ? build.call("NOT", {condition}) : condition;
}

}  // namespace steelyard
