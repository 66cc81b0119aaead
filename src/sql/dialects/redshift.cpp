// Amazon Redshift.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {

Dialect redshift() {
  using enum Precedence;
  Dialect dialect = postgres();
  dialect.name = "redshift";
  dialect.names.allows = fits_in<127>;
  dialect.names.reserved = Keywords::Redshift;
  dialect.strings.escapes = Dialect::Escapes::DoubledQuoteAndBackslash;
  dialect[Type::String] = {"VARCHAR(MAX)"};
  // Its names of months and days are padded with spaces.
  dialect.formats = {"YYYY", "YY", "", "Mon", "MM", "", "DD", "Dy", "HH24", "HH12", "HH12", "MI", "SS", "AM", "PM"};
  dialect.differs({
      {"IS DISTINCT FROM", {"NOT DECODE({0}, {1}, TRUE, FALSE)", Not}},
      {"IS NOT DISTINCT FROM", {"DECODE({0}, {1}, TRUE, FALSE)"}},
      // A bare NUMERIC has no fraction here.
      {"%", {"MOD({0}, {1})"}},
      {"%", remainder_by_division, "Float"},
      {"ROUND", {"ROUND(TRUNC(2 * {0}) - TRUNC({0}))"}},
      {"ROUND", {"ROUND(TRUNC(2 * {0}, {1}) - TRUNC({0}, {1}), {1})"}, "2"},
      {"ROUND", {"ROUND({*})"}, "Integer Decimal"},
      {"TRUNC", {"TRUNC({*})"}},
      {"CAST", spell_out_boolean, boolean_to_text},
      {"SERIES", series_from_digits},
      {"CURRENT_TIMESTAMP", {"GETDATE()"}},
      {"CURRENT_TIME", {"CAST(GETDATE() AS TIME)"}},
      {"DATEADD", {"DATEADD({*})"}},
      {"FROM_UTC", {"CONVERT_TIMEZONE('UTC', {1}, {0})"}},
      {"TO_UTC", {"CONVERT_TIMEZONE({1}, 'UTC', {0})"}},
      {"TRIM", {"BTRIM({*})"}},
      {"SPLIT_PART", refused, without_plain_index},
      {"REGEXP_EXTRACT", {"CASE WHEN {0} ~ {1} THEN REGEXP_SUBSTR({0}, {1}) END"}},
      {"REGEXP_EXTRACT", refused, "3"},
      {"REGEXP_REPLACE", {"REGEXP_REPLACE({*})"}},
  });
  dialect.refuses({"PERCENTILE_DISC", "CORR", "COVAR_POP", "COVAR_SAMP"});
  dialect.refuses({"OVER"}, with_range_offset);
  return dialect;
}

}  // namespace steelyard::sql
