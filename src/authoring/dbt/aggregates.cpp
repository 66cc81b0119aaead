#include "authoring/dbt/aggregates.h"

#include "base/text.h"
#include "sql/lexer.h"

namespace steelyard::dbt {
namespace {

std::string percentile_pattern(const Measure& measure) {
  const Json& params = measure.agg_params;
  const Json fraction = measure.agg == "median" ? Json::number("0.5") : params["percentile"];
  if (!fraction.is_number()) leave_out("Its percentile is not given.");
  const bool is_discrete = params["use_discrete_percentile"].is_true();
  if (params["use_approximate_percentile"].is_true()) {
    if (is_discrete) leave_out("There is no percentile that is both approximate and discrete.");
    return fmt::format("APPROX_PERCENTILE({{}}, {})", fraction.text());
  }
  if (measure.agg == "median") return "MEDIAN({})";
  return fmt::format("PERCENTILE_{}({}) WITHIN GROUP (ORDER BY {{}})", is_discrete ? "DISC" : "CONT", fraction.text());
}

std::string call_pattern(const Measure& measure) {
  if (has_word("sum min max count", measure.agg)) return to_upper(measure.agg) + "({})";
  if (measure.agg == "average") return "AVG({})";
  if (measure.agg == "count_distinct") return "COUNT(DISTINCT {})";
  if (measure.agg == "sum_boolean") return "SUM(CASE WHEN {} THEN 1 ELSE 0 END)";
  if (measure.agg == "percentile" || measure.agg == "median") return percentile_pattern(measure);
  leave_out(fmt::format("The aggregation '{}' is unknown.", excerpt(measure.agg)));
}

}  // namespace

bool counts_rows(const Measure& measure) {
  return measure.expr == "1" && (measure.agg == "count" || measure.agg == "sum");
}

bool is_any_count(const Measure& measure) {
  return counts_rows(measure) || measure.agg == "count" || measure.agg == "count_distinct";
}

Sql aggregate_of(const Measure& measure, const Sql& argument, const Sql& condition) {
  const Sql call = counts_rows(measure) ? Sql{"COUNT(*)"} : compose(call_pattern(measure), argument);
  return condition.text.empty() ? call : compose("{} FILTER (WHERE {})", call, condition);
}

bool tells_null_from_zero(std::string_view expr, const std::function<bool(std::string_view)>& is_simple) {
  Arena arena;
  const sql::Vendor vendor;
  sql::Lexer lexer(expr, arena, vendor);
  std::vector<sql::Token> tokens;
  for (sql::Token token = lexer.next(); token.kind != sql::Token::Kind::End; token = lexer.next()) {
    tokens.push_back(token);
  }
  const std::size_t count = tokens.size();
  // Room to look ahead.
  tokens.resize(count + 5);
  for (std::size_t i = 0; i < count; ++i) {
    if (tokens[i].kind != sql::Token::Kind::Word) continue;
    const std::string word = to_upper(tokens[i].value);
    if (has_word("CASE IS AND OR IN", word)) return true;
    if (!tokens[i + 1].is("(") ||
        has_word("NULLIF CAST ABS ROUND FLOOR CEIL POWER SQRT LN EXP DECIMAL NUMERIC", word)) {
      continue;
    }
    const bool fills_with_zero = word == "COALESCE" && is_simple(tokens[i + 2].value) && tokens[i + 3].is(",") &&
                                 tokens[i + 4].written == "0" && tokens[i + 5].is(")");
    if (!fills_with_zero) return true;
  }
  return false;
}

}  // namespace steelyard::dbt
