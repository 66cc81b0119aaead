// Oracle Database 23ai and later, the first with a boolean type.
#include "base/text.h"
#include "sql/dialects/dialects.h"

namespace steelyard::sql {
namespace {

bool is_oracle_name(std::string_view name) {
  return fits_in<128>(name) && !name.contains('"');
}

constexpr Circumstance date_to_text("of a date to text", is_cast<Type::Date, Type::String>);
constexpr Circumstance text_to_time("of text to a date or a timestamp", [](const Expr& cast) {
  return cast[0].type == Type::String && is_calendar(cast[1].type);
});

/// It would take the century, or the year, from today's date.
constexpr Circumstance without_year("with no YYYY in its format",
                                    [](const Expr& call) { return !to_upper(call[1].text).contains("YYYY"); });

}  // namespace

Dialect oracle() {
  using enum Precedence;
  Dialect dialect = common();
  dialect.name = "oracle";
  dialect.names = {.unquoted_case = Dialect::Case::Upper, .allows = is_oracle_name, .reserved = Keywords::Oracle};
  keep_nulls_in_text(dialect);
  dialect.clauses = {.before_table_alias = " ",
                     .before_limit = "FETCH FIRST ",
                     .after_limit = " ROWS ONLY",
                     .one_row_table = "DUAL",
                     .groups_by_position = false,
                     .types_unions_as_a_whole = false};
  dialect[Type::Integer] = {"NUMBER(19)"};
  dialect[Type::Float] = {"BINARY_DOUBLE"};
  dialect[Type::String] = {"VARCHAR2(4000)"};
  dialect[Type::Time] = {};
  dialect.formats = oracle_formats;
  dialect.adapts(complete_date, {"TO_DATE", "TO_TIMESTAMP"});
  dialect.adapts(order_by_nothing, {"OVER"});
  dialect.differs({
      {"IS DISTINCT FROM", {"DECODE({0}, {1}, 0, 1) = 1", Comparison}},
      {"IS NOT DISTINCT FROM", {"DECODE({0}, {1}, 0, 1) = 0", Comparison}},
      // Its DATE has a time of day, and text is read as the session's settings say.
      {"CAST", {"TRUNC(CAST({0} AS TIMESTAMP))"}, "Date"},
      {"CAST", {"TO_CHAR({0}, 'YYYY-MM-DD')"}, date_to_text},
      {"CAST", refused, text_to_time},
      {"CAST", spell_out_boolean, boolean_to_text},
      {"TRY_CAST", {"CAST({0} AS {1} DEFAULT NULL ON CONVERSION ERROR)"}},
      {"TRY_CAST", refused, "String Date DateTime DateTimeTz"},
      {"ASC", {"{0}", Clause}},
      {"SERIES", {"LATERAL (SELECT LEVEL AS step FROM DUAL WHERE {0} > 0 CONNECT BY LEVEL <= {0}) steps"}},
      {"AVG", {"AVG({d}CAST({0} AS BINARY_DOUBLE))"}},
      {"OVER", refused, of_percentile},

      {"CURRENT_DATE", {"TRUNC(CURRENT_DATE)"}},
      {"DATE_PART", {"TO_NUMBER(TO_CHAR({1}, 'Q'))"}, "quarter"},
      {"DATE_PART", {"TO_NUMBER(TO_CHAR({1}, 'IW'))"}, "week"},
      {"DATE_PART", {"TO_NUMBER(TO_CHAR({1}, 'DDD'))"}, "dayofyear"},
      {"DATE_PART", {"MOD(TRUNC({1}) - TRUNC({1}, 'IW') + 1, 7)"}, "dayofweek"},
      // A field's DateTime may be stored as a DATE, from which no time of day can be extracted.
      {"DATE_PART", {"FLOOR(EXTRACT({0} FROM CAST({1} AS TIMESTAMP)))"}, "hour minute second"},
      {"DATE_PART", {"MOD(FLOOR(EXTRACT(second FROM CAST({1} AS TIMESTAMP)) * 1000), 1000)"}, "millisecond"},
      {"DATE_PART", {"(TRUNC({1}) - DATE '1970-01-01') * 86400 + TO_NUMBER(TO_CHAR({1}, 'SSSSS'))", Sum}, "epoch"},
      {"DATE_TRUNC", {"TRUNC({1}, '{0}')"}, "year month"},
      {"DATE_TRUNC", {"TRUNC({1}, 'Q')"}, "quarter"},
      {"DATE_TRUNC", {"TRUNC({1}, 'IW')"}, "week"},
      {"DATE_TRUNC", {"CAST(TRUNC({1}, 'HH') AS TIMESTAMP)"}, "hour"},
      {"DATE_TRUNC", {"CAST(TRUNC({1}, 'MI') AS TIMESTAMP)"}, "minute"},
      {"DATEADD", {"CAST({2} AS TIMESTAMP) + NUMTODSINTERVAL({1}, '{0}')", Sum}},
      {"DATEADD", in_other_unit, "year quarter week millisecond"},
      // ADD_MONTHS would take the last day of a month to the last of another.
      {"DATEADD",
       {"CAST(LEAST(ADD_MONTHS(TRUNC({2}, 'MM'), {1}) + EXTRACT(day FROM {2}) - 1, ADD_MONTHS(LAST_DAY(TRUNC({2})), "
        "{1})) "
        "AS TIMESTAMP) + (CAST({2} AS TIMESTAMP) - CAST(TRUNC({2}) AS TIMESTAMP))",
        Sum},
       "month"},
      {"DATEDIFF", {"TRUNC({2}) - TRUNC({1})", Sum}, "day"},
      {"TO_DATE", {"TRUNC(TO_DATE({*}))"}},
      {"AS_UTC", {"SYS_EXTRACT_UTC({0})"}},
      {"AS_ZONED", {"FROM_TZ(CAST({0} AS TIMESTAMP), 'UTC')"}},
      {"FROM_UTC", {"CAST(FROM_TZ(CAST({0} AS TIMESTAMP), 'UTC') AT TIME ZONE {1} AS TIMESTAMP)"}},
      {"TO_UTC", {"SYS_EXTRACT_UTC(FROM_TZ(CAST({0} AS TIMESTAMP), {1}))"}},

      {"TRIM", {"LTRIM(RTRIM({0}, {1}), {1})"}, "2"},
      {"LEFT", {"SUBSTR({0}, 1, {1})"}},
      {"RIGHT", {"SUBSTR({0}, GREATEST(LENGTH({0}) - {1} + 1, 1))"}},
      {"SUBSTRING", {"SUBSTR({*})"}},
      {"POSITION", {"INSTR({1}, {0})"}},
      {"CONTAINS", {"INSTR({0}, {1}) > 0", Comparison}},
      {"STARTSWITH", {"INSTR({0}, {1}) = 1", Comparison}},
      {"ENDSWITH", {"INSTR(SUBSTR({0}, GREATEST(LENGTH({0}) - LENGTH({1}) + 1, 1)), {1}) = 1", Comparison}},
      {"REGEXP_LIKE", {"REGEXP_INSTR({*}) > 0", Comparison}},
      {"REGEXP_EXTRACT", {"REGEXP_SUBSTR({*})"}},
      {"REGEXP_EXTRACT", {"REGEXP_SUBSTR({0}, {1}, 1, 1, 'c', {2})"}, "3"},

      // A double's halves go to the even side, and the sign of its zero is 1.
      {"ROUND", {"ROUND(CAST({0} AS NUMBER))"}},
      {"ROUND", {"ROUND(CAST({0} AS NUMBER), {1})"}, "2"},
      {"SIGN", {"SIGN(CAST({0} AS NUMBER))"}},
      {"LOG10", {"LOG(10, {0})"}},
      {"PI", {"ACOS(-1)"}},
      {"RADIANS", {"{0} * ACOS(-1) / 180", Product}},
      {"DEGREES", {"{0} / ACOS(-1) * 180", Product}},
  });
  dialect.refuses({"INTERVAL", "CURRENT_TIME", "SPLIT_PART"});
  dialect.refuses({"DATE_TRUNC"}, "second millisecond");
  dialect.refuses({"TO_DATE", "TO_TIMESTAMP"}, without_year);
  dialect.refuses({"STDDEV_POP", "STDDEV_SAMP", "VAR_POP", "VAR_SAMP"}, with_distinct);
  return dialect;
}

}  // namespace steelyard::sql
