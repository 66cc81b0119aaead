// GoogleSQL for BigQuery.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {
namespace {

bool is_column_name(std::string_view name) {
  constexpr std::string_view forbidden = "!\"$()*,./;?@[\\]^`{}~\n\r";
  return count_characters(name) <= 300 && name.find_first_of(forbidden) == std::string_view::npos;
}

/// A TIMESTAMP can't be compared with a DATE or a DATETIME, but a string is read as any of them.
const Expr* untyped_moments(const Expr& call, Builder& build) {
  const auto may_have_zone = [](const Expr* side) {
    return side->type == Type::Unknown || side->type == Type::DateTimeTz;
  };
  if (!std::ranges::any_of(call.arguments, may_have_zone)) return &call;
  return build.rewrite_arguments(call, [&](const Expr* side) {
    return is_literal(*side) && is_calendar(side->type) ? build.string(side->text) : side;
  });
}

constexpr Circumstance with_other_groups("with any group but the one that it extracts", [](const Expr& call) {
  const std::ptrdiff_t wanted = std::ssize(call.arguments) - 2;
  if (has_computed_option(call) || (wanted == 1 && call[2].text != "1")) return true;
  const std::string_view pattern = call[1].text;
  std::ptrdiff_t groups = 0;
  for (std::size_t i = 0; i < pattern.size(); i += pattern[i] == '\\' ? 2 : 1) {
    if (pattern[i] == '(' && !pattern.substr(i).starts_with("(?")) ++groups;
  }
  return groups != wanted;
});

}  // namespace

Dialect bigquery() {
  using enum Precedence;
  Dialect dialect = common();
  dialect.name = "bigquery";
  dialect.names = {'`', Dialect::Escapes::Backslash, Dialect::Case::Kept, is_column_name, Keywords::Others};
  dialect.strings.escapes = Dialect::Escapes::Backslash;
  dialect.clauses.one_row_table = "UNNEST([1])";
  dialect[Type::Boolean] = {"BOOL"};
  dialect[Type::Integer] = {"INT64"};
  // A bare 0.1 is a double.
  dialect[Type::Decimal] = {"BIGNUMERIC", "BIGNUMERIC "};
  dialect[Type::Float] = {"FLOAT64"};
  dialect[Type::String] = {"STRING"};
  dialect[Type::DateTime] = {"DATETIME", "DATETIME "};
  dialect[Type::DateTimeTz] = {"TIMESTAMP"};
  dialect.formats = strftime_formats;
  dialect.adapts(negate_range_key, {"OVER"});
  dialect.adapts(double_backslashes, {"LIKE"});
  escape_only_with_backslash(dialect);
  dialect.adapts(untyped_moments, {"=", "<>", "<", "<=", ">", ">=", "BETWEEN"});
  dialect.differs({
      {"%", {"MOD(CAST({0} AS BIGNUMERIC), CAST({1} AS BIGNUMERIC))"}},
      {"%", {"MOD({0}, {1})"}, "Integer Decimal"},
      {"%", remainder_by_division, "Float"},
      {"CAST", {"ROUND(CAST({0} AS BIGNUMERIC), {s})"}, "Decimal"},
      {"TRY_CAST", {"SAFE_CAST({0} AS {1})"}},
      {"TRY_CAST", {"ROUND(SAFE_CAST({0} AS BIGNUMERIC), {s})"}, "Decimal"},
      {"INTERVAL", {"INTERVAL {1} {0}"}},
      // A window with the default frame does not take NULLS LAST.
      {"ASC", {"{0} IS NULL, {0}", Clause}},
      {"DESC", {"{0} DESC", Clause}},
      {"ASC NULLS FIRST", {"{0}", Clause}},
      {"DESC NULLS FIRST", {"{0} IS NOT NULL, {0} DESC", Clause}},
      {"SERIES", {"UNNEST(GENERATE_ARRAY(1, {0})) AS series_step"}},
      {"STEP", {"series_step"}},

      {"AVG", {"AVG({d}CAST({0} AS FLOAT64))"}},
      // Its own percentiles are window functions only.
      {"PERCENTILE_CONT",
       {"(ARRAY_AGG({d}{0} IGNORE NULLS ORDER BY {0})[SAFE_OFFSET(CAST(FLOOR({1} * (COUNT({d}{0}) - 1)) AS INT64))]"
        " * CAST(1 - MOD({1} * (COUNT({d}{0}) - 1), 1) AS FLOAT64)"
        " + ARRAY_AGG({d}{0} IGNORE NULLS ORDER BY {0})[SAFE_OFFSET(CAST(CEIL({1} * (COUNT({d}{0}) - 1)) AS INT64))]"
        " * CAST(MOD({1} * (COUNT({d}{0}) - 1), 1) AS FLOAT64))"}},
      {"PERCENTILE_DISC",
       {"ARRAY_AGG({d}{0} IGNORE NULLS ORDER BY {0})[SAFE_ORDINAL(GREATEST(CAST(CEIL({1} * COUNT({d}{0})) AS INT64), "
        "1))]"}},
      {"APPROX_PERCENTILE", {"APPROX_QUANTILES({d}{0}, 1000)[SAFE_OFFSET(CAST(1000 * {1} AS INT64))]"}},
      {"OVER", refused, of_percentile},

      {"CURRENT_TIME", {"CURRENT_TIME()"}},
      {"CURRENT_TIMESTAMP", {"CURRENT_DATETIME()"}},
      {"DATE_PART", {"EXTRACT(ISOWEEK FROM {1})"}, "week"},
      {"DATE_PART", {"EXTRACT(DAYOFWEEK FROM {1}) - 1", Sum}, "dayofweek"},
      {"DATE_PART", {"UNIX_SECONDS(TIMESTAMP({1}))"}, "epoch"},
      {"DATE_TRUNC", {"DATETIME_TRUNC({1}, {0})"}},
      {"DATE_TRUNC", {"DATE_TRUNC(DATE({1}), {0})"}, "year quarter month"},
      {"DATE_TRUNC", {"DATE_TRUNC(DATE({1}), ISOWEEK)"}, "week"},
      {"DATEADD", {"DATETIME_ADD({2}, INTERVAL {1} {0})"}},
      {"DATEDIFF", {"DATE_DIFF(DATE({2}), DATE({1}), {0})"}, "year quarter month day"},
      {"DATEDIFF", {"DATE_DIFF(DATE({2}), DATE({1}), ISOWEEK)"}, "week"},
      {"TO_DATE", {"DATE(PARSE_DATETIME({1}, {0}))"}},
      {"TO_TIMESTAMP", {"PARSE_DATETIME({1}, {0})"}},
      {"TO_CHAR", {"FORMAT_DATETIME({1}, {0})"}},
      {"AS_UTC", {"DATETIME({0}, 'UTC')"}},
      {"AS_ZONED", {"TIMESTAMP({0}, 'UTC')"}},
      {"FROM_UTC", {"DATETIME(TIMESTAMP({0}, 'UTC'), {1})"}},
      {"TO_UTC", {"DATETIME(TIMESTAMP({0}, {1}), 'UTC')"}},

      {"TRIM", {"TRIM({0}, ' ')"}, "1"},
      {"LTRIM", {"LTRIM({0}, ' ')"}, "1"},
      {"RTRIM", {"RTRIM({0}, ' ')"}, "1"},
      {"SPLIT_PART", {"SPLIT({0} || REPEAT({1}, {2}), {1})[SAFE_ORDINAL({2})]"}},
      {"POSITION", {"STRPOS({1}, {0})"}},
      {"CONTAINS", {"STRPOS({0}, {1}) > 0", Comparison}},
      {"STARTSWITH", {"STARTS_WITH({*})"}},
      {"ENDSWITH", {"ENDS_WITH({*})"}},
      {"REGEXP_LIKE", {"REGEXP_CONTAINS({*})"}},
      // It gives the pattern's group if there is one, and fails if there are two.
      {"REGEXP_EXTRACT", {"REGEXP_EXTRACT({0}, '(' || {1} || ')')"}},
      {"REGEXP_EXTRACT", {"REGEXP_EXTRACT({0}, {1})"}, "3"},
      {"REGEXP_EXTRACT", refused, with_other_groups},
      {"REGEXP_COUNT", {"ARRAY_LENGTH(REGEXP_EXTRACT_ALL({*}))"}},

      {"LOG", {"LOG({1}, {0})"}},
      {"PI", {"ACOS(-1)"}},
      {"RADIANS", {"{0} * ACOS(-1) / 180", Product}},
      {"DEGREES", {"{0} / ACOS(-1) * 180", Product}},
  });
  dialect.refuses({"SPLIT_PART"}, without_plain_index);
  return dialect;
}

}  // namespace steelyard::sql
