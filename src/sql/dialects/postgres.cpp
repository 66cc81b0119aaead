// PostgreSQL 15 and later.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {
namespace {

/// No function takes a BIGINT for a count.
const Expr* narrow_counts(const Expr& call, Builder& build) {
  const std::size_t first_count = call.is("SPLIT_PART") || call.is("REGEXP_EXTRACT") ? 2 : 1;
  std::size_t index = 0;
  return build.rewrite_arguments(call, [&](const Expr* argument) {
    if (index++ < first_count || is_literal(*argument)) return argument;
    return build.call("CAST", {argument, build.type_name(Type::Opaque, "INTEGER")});
  });
}

const Expr* add_interval(const Expr& call, Builder& build) {
  return build.call("+", {&call[2], build.call("INTERVAL", {&call[0], &call[1]})});
}

constexpr Circumstance boolean_to_number("of a boolean to a number", [](const Expr& cast) {
  return cast[0].type == Type::Boolean && is_numeric(cast[1].type);
});

constexpr Circumstance with_whole_match(R"(with \0)", [](const Expr& call) { return call[2].text.contains(R"(\0)"); });

}  // namespace

Dialect postgres() {
  using enum Precedence;
  Dialect dialect = common();
  dialect.name = "postgres";
  dialect.names = {.unquoted_case = Dialect::Case::Lower, .allows = fits_in<63>};
  dialect.clauses.types_unions_as_a_whole = false;
  dialect.payoffs = {.truncation = 100, .outer_join = 50, .inner_join = 50};
  dialect[Type::Float] = {"DOUBLE PRECISION"};
  dialect.formats = {"YYYY", "YY",   "FMMonth", "Mon", "MM", "FMDay", "DD", "Dy",
                     "HH24", "HH12", "HH12",    "MI",  "SS", "AM",    "PM"};
  dialect.adapts(double_backslashes, {"LIKE", "ILIKE"});
  dialect.adapts(narrow_counts, {"LEFT", "RIGHT", "SUBSTRING", "SPLIT_PART", "ROUND", "TRUNC", "REGEXP_EXTRACT"});
  keep_nulls_in_extremes(dialect);
  dialect.differs({
      {"ASC", {"{0}", Clause}},
      {"ILIKE", {"{0} ILIKE {1}", Comparison}},
      {"%", {"MOD(CAST({0} AS NUMERIC), CAST({1} AS NUMERIC))"}},
      {"%", {"MOD({0}, {1})"}, "Integer Decimal"},
      {"%", remainder_by_division, "Float"},
      {"CAST", {"CAST(CAST({0} AS INTEGER) AS {1})"}, boolean_to_number},
      {"TRY_CAST", refused},
      {"INTERVAL", {"{1} * INTERVAL '1 {0}'", Product}},
      {"INTERVAL", {"{1} * INTERVAL '3 months'", Product}, "quarter"},

      // Its mean is as exact as a double, and casting each decimal costs more than adding it up.
      {"AVG", {"CAST(AVG({d}{0}){w} AS DOUBLE PRECISION)"}},
      {"MIN", {"BOOL_AND({0})"}, "Boolean"},
      {"MAX", {"BOOL_OR({0})"}, "Boolean"},
      {"APPROX_COUNT_DISTINCT", {"COUNT(DISTINCT {0})"}},
      {"OVER", refused, of_percentile},

      {"DATE_PART", {"CAST(FLOOR(EXTRACT({0} FROM {1})) AS BIGINT)"}},
      {"DATE_PART", {"CAST(EXTRACT({0} FROM {1}) AS BIGINT)"}, "year quarter month week day hour minute"},
      {"DATE_PART", {"CAST(EXTRACT(dow FROM {1}) AS BIGINT)"}, "dayofweek"},
      {"DATE_PART", {"CAST(EXTRACT(doy FROM {1}) AS BIGINT)"}, "dayofyear"},
      {"DATE_PART", {"CAST(TO_CHAR({1}, 'MS') AS BIGINT)"}, "millisecond"},
      {"DATEADD", add_interval},
      {"DATEDIFF", {"CAST({2} AS DATE) - CAST({1} AS DATE)", Sum}, "day"},
      {"TO_TIMESTAMP", {"CAST(TO_TIMESTAMP({*}) AS TIMESTAMP)"}},

      {"SPLIT_PART", {"SPLIT_PART({*})"}},
      {"REGEXP_LIKE", {"{0} ~ {1}", Comparison}},
      {"REGEXP_EXTRACT", {"REGEXP_SUBSTR({0}, {1})"}},
      {"REGEXP_EXTRACT", {"REGEXP_SUBSTR({0}, {1}, 1, 1, '', {2})"}, "3"},
      {"REGEXP_REPLACE", {"REGEXP_REPLACE({*}, 'g')"}},
      {"REGEXP_REPLACE", refused, with_whole_match},

      // A double has no second argument here, and its halves go to the even side.
      {"ROUND", {"ROUND(CAST({0} AS NUMERIC))"}},
      {"ROUND", {"ROUND(CAST({0} AS NUMERIC), {1})"}, "2"},
      {"TRUNC", {"TRUNC(CAST({0} AS NUMERIC), {1})"}, "2"},
      {"POWER", {"POWER(CAST({0} AS DOUBLE PRECISION), {1})"}},
      {"LOG", {"LN({1}) / LN({0})", Product}},
      {"LOG10", {"LOG({0})"}},
  });
  return dialect;
}

}  // namespace steelyard::sql
