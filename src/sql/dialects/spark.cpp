// Spark SQL 4.0 and later.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {
namespace {

/// Spark puts its settings in the place of ${...}, and a name has no escapes.
bool names_no_variable(std::string_view name) {
  return !name.contains("${");
}

}  // namespace

Dialect spark() {
  using enum Precedence;
  Dialect dialect = common();
  dialect.name = "spark";
  dialect.names = {.quote = '`', .allows = names_no_variable, .reserved = Keywords::Others};
  dialect.strings.escapes = Dialect::Escapes::Backslash;
  dialect.clauses.max_limit = INT32_MAX;
  dialect[Type::String] = {"STRING"};
  dialect[Type::Time] = {};
  dialect[Type::DateTime] = {"TIMESTAMP_NTZ", "TIMESTAMP_NTZ "};
  dialect[Type::DateTimeTz] = {"TIMESTAMP_LTZ"};
  dialect.formats = {"yyyy", "yy", "MMMM", "MMM", "MM", "EEEE", "dd", "EEE", "HH", "hh", "hh", "mm", "ss", "a", "a"};
  dialect.adapts(double_backslashes, {"LIKE", "ILIKE"});
  escape_only_with_backslash(dialect);
  dialect.adapts(groups_with_dollars, {"REGEXP_REPLACE"});
  dialect.adapts(order_by_nothing, {"OVER"});
  keep_nulls_in_extremes(dialect);
  dialect.differs({
      {"ILIKE", {"{0} ILIKE {1}", Comparison}},
      // Its own cast drops the fraction, where ours rounds.
      {"CAST", {"CAST(CAST({0} AS DECIMAL(38, 0)) AS BIGINT)"}, "Integer"},
      {"TRY_CAST", {"TRY_CAST(TRY_CAST({0} AS DECIMAL(38, 0)) AS BIGINT)"}, "Integer"},
      {"SERIES", {"LATERAL EXPLODE(IF({0} > 0, SEQUENCE(1, {0}), NULL)) AS steps(step)"}},
      {"PERCENTILE_CONT", {"PERCENTILE({d}{0}, {1})"}},
      {"APPROX_PERCENTILE", {"APPROX_PERCENTILE({*})"}},
      // CORR divides by zero where a side is constant.
      {"CORR", {"TRY_DIVIDE(REGR_SXY({*}){w}, SQRT(REGR_SXX({*}){w} * REGR_SYY({*}){w}))"}},

      {"CURRENT_TIME", refused},
      {"CURRENT_TIMESTAMP", {"LOCALTIMESTAMP()"}},
      {"DATE_PART", {"SECOND({1})"}, "second"},
      {"DATE_PART", {"DAYOFWEEK({1}) - 1", Sum}, "dayofweek"},
      {"DATE_PART", {"DAYOFYEAR({1})"}, "dayofyear"},
      {"DATE_PART", {"FLOOR(EXTRACT(second FROM {1}) * 1000) % 1000", Product}, "millisecond"},
      {"DATE_PART",
       {"UNIX_DATE(DATE({1})) * 86400L + HOUR({1}) * 3600 + MINUTE({1}) * 60 + SECOND({1})", Sum},
       "epoch"},
      {"DATE_TRUNC", {"CAST(DATE_TRUNC('{0}', {1}) AS TIMESTAMP_NTZ)"}},
      {"DATE_TRUNC", {"TRUNC({1}, '{0}')"}, "year quarter month week"},
      {"DATEADD", {"TIMESTAMPADD({*})"}},
      {"DATEDIFF", {"DATEDIFF({2}, {1})"}, "day"},
      {"TO_TIMESTAMP", {"TO_TIMESTAMP_NTZ({*})"}},
      {"TO_CHAR", {"DATE_FORMAT({*})"}},
      {"AS_UTC", {"TIMESTAMP_NTZ '1970-01-01 00:00:00' + UNIX_MICROS({0}) * INTERVAL '0.000001' SECOND", Sum}},
      {"AS_ZONED", {"TO_TIMESTAMP_LTZ(CAST({0} AS STRING) || 'Z')"}},
      {"FROM_UTC", {"CONVERT_TIMEZONE('UTC', {1}, {0})"}},
      {"TO_UTC", {"CONVERT_TIMEZONE({1}, 'UTC', {0})"}},

      {"TRIM", {"BTRIM({*})"}},
      {"LTRIM", {"TRIM(LEADING {1} FROM {0})"}, "2"},
      {"RTRIM", {"TRIM(TRAILING {1} FROM {0})"}, "2"},
      {"SPLIT_PART", {"SPLIT_PART({*})"}},
      {"STARTSWITH", {"STARTSWITH({*})"}},
      {"ENDSWITH", {"ENDSWITH({*})"}},
      {"REGEXP_EXTRACT", {"IF({0} RLIKE {1}, REGEXP_EXTRACT({0}, {1}, 0), NULL)"}},
      {"REGEXP_EXTRACT", {"IF({0} RLIKE {1}, REGEXP_EXTRACT({*}), NULL)"}, "3"},
      {"REGEXP_REPLACE", refused, with_computed_replacement},
      {"TRUNC", {"({0} - {0} % 1)"}},
      {"TRUNC", {"IF({0} < 0, CEIL({*}), FLOOR({*}))"}, "2"},
  });
  return dialect;
}

}  // namespace steelyard::sql
