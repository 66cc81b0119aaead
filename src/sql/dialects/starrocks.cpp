// StarRocks 3.2 and later, which has the protocol of MySQL and functions of its own.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {
namespace {

/// Until 2026, a pattern that sought a backslash matched the wrong rows. By now the pattern is escaped.
constexpr Circumstance with_backslash("with a pattern that may seek a backslash", [](const Expr& like) {
  return !is_literal(like[1]) || like[1].text.contains(R"(\\)");
});

}  // namespace

Dialect starrocks() {
  using enum Precedence;
  Dialect dialect = common();
  dialect.name = "starrocks";
  dialect.names = {.quote = '`', .reserved = Keywords::EveryWord};
  dialect.strings.escapes = Dialect::Escapes::DoubledQuoteAndBackslash;
  dialect.clauses.drops_qualifiers = false;
  dialect[Type::String] = {"STRING"};
  dialect[Type::Date] = {"DATE", "CAST(", " AS DATE)"};
  dialect[Type::DateTime] = {"DATETIME", "CAST(", " AS DATETIME)"};
  dialect[Type::Time] = dialect[Type::DateTimeTz] = {};
  dialect.formats = percent_formats;
  dialect.adapts(double_backslashes, {"LIKE"});
  escape_only_with_backslash(dialect);
  dialect.adapts(complete_date, {"TO_DATE", "TO_TIMESTAMP"});
  dialect.adapts(state_default_frame, {"OVER"});
  dialect.differs({
      {"IS DISTINCT FROM", {"NOT ({0} <=> {1})", Not}},
      {"IS NOT DISTINCT FROM", {"{0} <=> {1}", Comparison}},
      {"||", {"CONCAT({*})"}},
      {"CAST", {"CAST(CAST({0} AS DECIMAL(38, 0)) AS BIGINT)"}, "Integer"},
      {"CAST", spell_out_boolean, boolean_to_text},
      {"INTERVAL", {"INTERVAL {1} {0}"}},
      {"SERIES", {"(SELECT 1) AS one_row CROSS JOIN UNNEST(ARRAY_GENERATE(1, {0}, 1)) AS steps(step)"}},
      {"PERCENTILE_CONT", {"PERCENTILE_CONT({*})"}},
      // Of one row, some versions give 0 or NaN.
      {"STDDEV_SAMP", {"CASE WHEN COUNT({0}){w} > 1 THEN STDDEV_SAMP({0}){w} END"}},
      {"VAR_SAMP", {"CASE WHEN COUNT({0}){w} > 1 THEN VAR_SAMP({0}){w} END"}},

      {"CURRENT_DATE", {"CURDATE()"}},
      {"CURRENT_TIMESTAMP", {"NOW()"}},
      {"DATE_PART", {"{0}({1})"}},
      {"DATE_PART", {"WEEKOFYEAR({1})"}, "week"},
      {"DATE_PART", {"DAYOFWEEK({1}) - 1", Sum}, "dayofweek"},
      {"DATE_PART", {"TIMESTAMPDIFF(SECOND, '0001-01-01', {1}) - 62135596800", Sum}, "epoch"},
      {"DATEADD", {"{0}s_add({2}, {1})"}},
      {"DATEADD", {"months_add({2}, 3 * {1})"}, "quarter"},
      {"DATEDIFF", {"DATEDIFF({2}, {1})"}, "day"},
      {"TO_DATE", {"CAST(STR_TO_DATE({*}) AS DATE)"}},
      {"TO_TIMESTAMP", {"CAST(STR_TO_DATE({*}) AS DATETIME)"}},
      {"TO_CHAR", {"DATE_FORMAT({*})"}},
      {"FROM_UTC", {"CONVERT_TZ({0}, 'UTC', {1})"}},
      {"TO_UTC", {"CONVERT_TZ({0}, {1}, 'UTC')"}},

      {"LENGTH", {"CHAR_LENGTH({0})"}},
      {"POSITION", {"LOCATE({*})"}},
      {"CONTAINS", {"LOCATE({1}, {0}) > 0", Comparison}},
      {"STARTSWITH", {"STARTS_WITH({*})"}},
      {"ENDSWITH", {"ENDS_WITH({*})"}},
      {"SPLIT_PART", {"SPLIT_PART(CONCAT({0}, REPEAT({1}, {2})), {1}, {2})"}},
      {"REGEXP_LIKE", {"{0} REGEXP {1}", Comparison}},
      {"REGEXP_EXTRACT", {"IF({0} REGEXP {1}, REGEXP_EXTRACT({0}, {1}, 0), NULL)"}},
      {"REGEXP_EXTRACT", {"IF({0} REGEXP {1}, REGEXP_EXTRACT({*}), NULL)"}, "3"},
      {"TRUNC", {"TRUNCATE({0}, 0)"}},
      {"TRUNC", {"TRUNCATE({*})"}, "2"},
  });
  dialect.refuses({"TRY_CAST", "PERCENTILE_DISC", "NTH_VALUE", "CURRENT_TIME", "AS_UTC", "AS_ZONED", "REGEXP_COUNT"});
  dialect.refuses({"DATE_PART", "DATE_TRUNC", "DATEADD", "DATEDIFF"}, "millisecond");
  dialect.refuses({"TRIM", "LTRIM", "RTRIM"}, with_several_characters);
  dialect.refuses({"SPLIT_PART"}, without_plain_index);
  dialect.refuses({"LIKE", "LIKE ESCAPE"}, with_backslash);
  dialect.refuses({"STDDEV_POP", "STDDEV_SAMP", "VAR_POP", "VAR_SAMP"}, with_distinct);
  dialect.refuses({"OVER"}, with_range_offset);
  dialect.refuses({"OVER"}, of_percentile);
  return dialect;
}

}  // namespace steelyard::sql
