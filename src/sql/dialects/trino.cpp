// Trino 434 and later.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {
namespace {

/// Its REPLACE finds an empty string between all characters.
constexpr Circumstance may_seek_nothing("of what may be an empty string",
                                        [](const Expr& call) { return !is_literal(call[1]) || call[1].text.empty(); });

}  // namespace

Dialect trino() {
  using enum Precedence;
  Dialect dialect = common();
  dialect.name = "trino";
  dialect.names.reserved = Keywords::Others;
  dialect.payoffs = {.outer_join = 10, .inner_join = 10};
  dialect[Type::Time].name = "TIME(6)";
  dialect[Type::DateTime].name = "TIMESTAMP(6)";
  dialect[Type::DateTimeTz].name = "TIMESTAMP(6) WITH TIME ZONE";
  dialect.formats = percent_formats;
  dialect.adapts(groups_with_dollars, {"REGEXP_REPLACE"});
  dialect.differs({
      {"ASC", {"{0}", Clause}},
      {"DESC", {"{0} DESC", Clause}},
      // A sequence has at most 10,000 elements.
      {"SERIES",
       {"UNNEST(IF({0} > 0, FLATTEN(TRANSFORM(SEQUENCE(1, {0}, 10000), "
        "first_step -> SEQUENCE(first_step, LEAST(first_step + 9999, {0})))))) AS steps(step)"}},

      {"PERCENTILE_CONT",
       {"ELEMENT_AT(TRANSFORM(ARRAY[NULLIF(ARRAY_SORT(FILTER(ARRAY_AGG({d}{0}){w}, v -> v IS NOT NULL)), ARRAY[])], "
        "a -> ELEMENT_AT(TRANSFORM(ARRAY[DOUBLE '{1}' * (CARDINALITY(a) - 1) + 1], "
        "i -> a[CAST(FLOOR(i) AS BIGINT)] + (i - FLOOR(i)) * (a[CAST(CEIL(i) AS BIGINT)] - a[CAST(FLOOR(i) AS "
        "BIGINT)])), 1)), 1)"}},
      {"PERCENTILE_DISC",
       {"ELEMENT_AT(ARRAY_SORT(ARRAY_AGG({d}{0}){w}), GREATEST(CAST(CEIL({1} * COUNT({d}{0}){w}) AS BIGINT), 1))"}},
      {"APPROX_PERCENTILE", {"APPROX_PERCENTILE({*})"}},
      {"APPROX_COUNT_DISTINCT", {"APPROX_DISTINCT({0})"}},
      {"CORR", {"CORR(CAST({0} AS DOUBLE), CAST({1} AS DOUBLE))"}},

      {"DATE_PART", {"DAY_OF_WEEK({1}) % 7", Product}, "dayofweek"},
      {"DATE_PART", {"DAY_OF_YEAR({1})"}, "dayofyear"},
      {"DATE_PART", {"MILLISECOND({1})"}, "millisecond"},
      {"DATE_PART", {"DATE_DIFF('second', TIMESTAMP '1970-01-01 00:00:00', DATE_TRUNC('second', {1}))"}, "epoch"},
      {"DATEADD", {"DATE_ADD('{0}', {1}, {2})"}},
      {"DATEDIFF", {"DATE_DIFF('{0}', DATE_TRUNC('{0}', {1}), DATE_TRUNC('{0}', {2}))"}, "year quarter month week day"},
      {"TO_DATE", {"CAST(DATE_PARSE({*}) AS DATE)"}},
      {"TO_TIMESTAMP", {"DATE_PARSE({*})"}},
      {"TO_CHAR", {"DATE_FORMAT({*})"}},
      {"AS_UTC", {"CAST(AT_TIMEZONE({0}, 'UTC') AS TIMESTAMP(6))"}},
      {"AS_ZONED", {"WITH_TIMEZONE({0}, 'UTC')"}},
      {"FROM_UTC", {"CAST(AT_TIMEZONE(WITH_TIMEZONE({0}, 'UTC'), {1}) AS TIMESTAMP(6))"}},
      {"TO_UTC", {"CAST(AT_TIMEZONE(WITH_TIMEZONE({0}, {1}), 'UTC') AS TIMESTAMP(6))"}},

      {"TRIM", {"TRIM({0}, ' ')"}, "1"},
      {"LTRIM", {"LTRIM({0}, ' ')"}, "1"},
      {"RTRIM", {"RTRIM({0}, ' ')"}, "1"},
      {"LEFT", {"SUBSTR({0}, 1, {1})"}},
      {"RIGHT", {"SUBSTR({0}, GREATEST(LENGTH({0}) - {1} + 1, 1))"}},
      {"REPLACE", {"IF({1} = '', {0}, REPLACE({*}))"}, may_seek_nothing},
      {"SPLIT_PART", {"SPLIT_PART({0} || ARRAY_JOIN(REPEAT({1}, {2}), ''), {1}, {2})"}},
      {"STARTSWITH", {"STARTS_WITH({*})"}},
      {"ENDSWITH", {"STARTS_WITH(REVERSE({0}), REVERSE({1}))"}},
      {"TRUNC", {"TRUNCATE({0})"}},
      {"TRUNC", {"ROUND({0} - {0} % CAST(POWER(10, -{1}) AS DECIMAL(24, 12)), {1})"}, "2"},
  });
  dialect.refuses({"SPLIT_PART"}, without_plain_index);
  dialect.refuses({"REGEXP_REPLACE"}, with_computed_replacement);
  return dialect;
}

}  // namespace steelyard::sql
