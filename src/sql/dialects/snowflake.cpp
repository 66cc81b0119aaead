// Snowflake. Nothing here depends on the WEEK_START or WEEK_OF_YEAR_POLICY of an account.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {
namespace {

bool is_short(std::string_view name) {
  return count_characters(name) <= 255;
}

}  // namespace

Dialect snowflake() {
  using enum Precedence;
  Dialect dialect = common();
  dialect.name = "snowflake";
  dialect.names = {.unquoted_case = Dialect::Case::Upper, .allows = is_short, .reserved = Keywords::Others};
  dialect.strings.escapes = Dialect::Escapes::DoubledQuoteAndBackslash;
  dialect.clauses.drops_qualifiers = false;
  dialect[Type::DateTime] = {"TIMESTAMP_NTZ", "CAST(", " AS TIMESTAMP_NTZ)"};
  dialect[Type::DateTimeTz] = {"TIMESTAMP_TZ"};
  dialect.formats = {"YYYY", "YY", "MMMM", "MON", "MM", "", "DD", "DY", "HH24", "HH12", "HH12", "MI", "SS", "AM", "PM"};
  dialect.adapts(state_default_frame, {"OVER"});
  dialect.adapts(order_by_nothing, {"OVER"});
  dialect.differs({
      {"ILIKE", {"{0} ILIKE {1}", Comparison}},
      {"TRY_CAST", {"TRY_CAST(CAST({0} AS VARCHAR) AS {1})"}},
      {"INTERVAL", refused},
      {"SERIES", {"TABLE(FLATTEN(INPUT => ARRAY_GENERATE_RANGE(0, {0}))) AS steps"}},
      {"STEP", {"steps.index + 1", Sum}},

      {"DATE_PART", {"WEEKISO({1})"}, "week"},
      {"DATE_PART", {"DAYOFWEEKISO({1}) % 7", Product}, "dayofweek"},
      {"DATE_PART", {"FLOOR(DATE_PART(nanosecond, {1}) / 1e6)"}, "millisecond"},
      {"DATE_PART", {"DATE_PART(epoch_second, DATE_TRUNC('second', {1}))"}, "epoch"},
      {"DATE_TRUNC", {"DATEADD(day, 1 - DAYOFWEEKISO({1}), CAST({1} AS DATE))"}, "week"},
      {"DATEDIFF", {"DATEDIFF({*})"}, "year quarter month day hour minute second millisecond"},
      {"TO_TIMESTAMP", {"TO_TIMESTAMP_NTZ({*})"}},
      {"CURRENT_TIMESTAMP", {"CAST(CURRENT_TIMESTAMP AS TIMESTAMP_NTZ)"}},
      {"AS_UTC", {"CAST(CONVERT_TIMEZONE('UTC', {0}) AS TIMESTAMP_NTZ)"}},
      {"AS_ZONED", {"CAST(TO_CHAR({0}, 'YYYY-MM-DD HH24:MI:SS.FF6') || '+00:00' AS TIMESTAMP_TZ)"}},
      {"FROM_UTC", {"CONVERT_TIMEZONE('UTC', {1}, {0})"}},
      {"TO_UTC", {"CONVERT_TIMEZONE({1}, 'UTC', {0})"}},

      {"SPLIT_PART", {"SPLIT_PART({*})"}},
      {"STARTSWITH", {"STARTSWITH({*})"}},
      {"ENDSWITH", {"ENDSWITH({*})"}},
      {"REGEXP_LIKE", {"REGEXP_COUNT({*}) > 0", Comparison}},
      {"REGEXP_FULL_MATCH", {"REGEXP_LIKE({*})"}},
      {"REGEXP_EXTRACT", {"REGEXP_SUBSTR({*})"}},
      {"REGEXP_EXTRACT", {"REGEXP_SUBSTR({0}, {1}, 1, 1, 'e', {2})"}, "3"},
      {"LOG10", {"LOG(10, {0})"}},
  });
  return dialect;
}

}  // namespace steelyard::sql
