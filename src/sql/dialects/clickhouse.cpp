// ClickHouse 25.10 and later.
#include "base/text.h"
#include "sql/dialects/dialects.h"

namespace steelyard::sql {
namespace {

/// 0.1 is a double here, and would make one of a decimal.
const Expr* exact(const Expr* value, Builder& build) {
  if (!is_literal(*value) || value->type != Type::Decimal) return value;
  const Expr* scale = build.integer(std::ssize(value->text.substr(value->text.find('.') + 1)));
  return build.native("toDecimal128", {{build.string(value->text), scale}}, {});
}

const Expr* exact_literals(const Expr& call, Builder& build) {
  return build.rewrite_arguments(call, [&](const Expr* operand) { return exact(operand, build); });
}

/// A double has no common type with a decimal or with a 64-bit integer.
const Expr* one_kind_of_number(const Expr& call, Builder& build) {
  const bool has_double = std::ranges::any_of(call.arguments, [&](const Expr* part) {
    if (part->is("WHEN") || part->is("ELSE")) return part->arguments.back()->type == Type::Float;
    return !call.is("CASE") && part->type == Type::Float;
  });
  const auto convert = [&](const Expr* value) {
    if (call.type == Type::Decimal) return exact(value, build);
    const bool fits = value->type == Type::Float || value->kind == Expr::Kind::Literal;
    return has_double && !fits ? build.cast(value, Type::Float) : value;
  };
  return build.rewrite_arguments(call, [&](const Expr* part) {
    if (!part->is("WHEN") && !part->is("ELSE")) return call.is("CASE") ? part : convert(part);
    return with_argument(*part, part->arguments.size() - 1, convert(part->arguments.back()), build);
  });
}

/// Otherwise a row that is not there reads as zero.
const Expr* make_nullable(const Expr& call, Builder& build) {
  return with_argument(call, 0, build.native("toNullable", {{&call[0]}}, {}), build);
}

/// Its IN passes over NULLs, and takes only constants.
constexpr Circumstance may_list_null("with a list that may hold NULL", [](const Expr& call) {
  return !std::ranges::all_of(call[1].arguments, [](const Expr* value) { return is_literal(*value); });
});

constexpr Circumstance beyond_ascii("of characters that are computed or not ASCII", [](const Expr& call) {
  return call.arguments.size() == 2 && (!is_literal(call[1]) || !std::ranges::all_of(call[1].text, is_ascii));
});

}  // namespace

Dialect clickhouse() {
  using enum Precedence;
  Dialect dialect = common();
  dialect.name = "clickhouse";
  dialect.names = {.quote = '`', .reserved = Keywords::Others};
  dialect.names.escapes = dialect.strings.escapes = Dialect::Escapes::DoubledQuoteAndBackslash;
  dialect.clauses.drops_qualifiers = false;
  // By default, an outer join fills in zeros, mixed types make a variant, and a date before 1970 wraps around.
  dialect.clauses.settings =
      "SETTINGS join_use_nulls = 1, use_variant_as_common_type = 0, "
      "enable_extended_results_for_datetime_functions = 1, session_timezone = 'UTC'";
  dialect[Type::Boolean] = {"Bool"};
  dialect[Type::Integer] = {"Int64"};
  dialect[Type::Decimal] = {"Decimal"};
  dialect[Type::Float] = {"Float64"};
  dialect[Type::String] = {"String"};
  dialect[Type::Date] = {"Date32", "toDate32(", ")"};
  dialect[Type::Time] = {};
  dialect[Type::DateTime] = {"DateTime64(6)", "toDateTime64(", ", 6)"};
  dialect[Type::DateTimeTz] = {"DateTime64(6, 'UTC')"};
  dialect.formats = percent_formats;
  dialect.adapts(double_backslashes, {"LIKE"});
  escape_only_with_backslash(dialect);
  dialect.adapts(exact_literals, {"+", "-", "*", "%", "ROUND", "TRUNC"});
  dialect.adapts(one_kind_of_number, {"CASE", "COALESCE", "GREATEST", "LEAST"});
  dialect.adapts(make_nullable, {"LAG", "LEAD", "NTH_VALUE"});
  keep_nulls_in_extremes(dialect);
  dialect.differs({
      {"IS DISTINCT FROM", {"NOT ({0} IS NOT DISTINCT FROM {1})", Not}},
      {"IN", compare_with_each, may_list_null},
      {"NOT IN", compare_with_each, may_list_null},
      // It gets the remainder of two decimals wrong unless their scales are the same.
      {"%", {"({0} + 0 * {1}) % ({1} + 0 * {0})", Product}},
      {"%", {"{0} % {1}", Product}, "Integer"},
      {"CAST", {"CAST({0} AS Nullable({1}))"}},
      // Its own casts drop digits, where ours round.
      {"CAST", {"toInt64(round(toDecimal128({0}, 1)))"}, "Integer"},
      {"CAST", {"CAST(round(toDecimal256({0}, {s} + 1), {s}) AS Nullable({1}))"}, "Decimal"},
      {"CAST", spell_out_boolean, boolean_to_text},
      {"TRY_CAST", {"accurateCastOrNull({0}, '{1}')"}},
      {"TRY_CAST", {"toInt64(round(toDecimal128OrNull(toString({0}), 1)))"}, "Integer"},
      {"TRY_CAST", refused, "Decimal Date DateTime DateTimeTz"},
      {"INTERVAL", {"INTERVAL {1} {0}"}},
      {"ASC", {"{0}", Clause}},
      {"DESC", {"{0} DESC", Clause}},
      {"SERIES", {"system.one AS steps ARRAY JOIN range(1, greatest(ifNull(toInt64({0}), 0), 0) + 1) AS series_step"}},
      {"STEP", {"series_step"}},

      // Over no rows, the plain aggregates give zeros. An unsigned result would share no type with a signed one.
      {"SUM", {"sumOrNull({d}{0}){w} - 0", Sum}},
      {"SUM", {"sumOrNull({d}{0})"}, "Decimal Float"},
      {"MIN", {"minOrNull({0})"}},
      {"MAX", {"maxOrNull({0})"}},
      {"COUNT", {"toInt64(count({d}{0}){w})"}},
      {"AVG", {"avgOrNull({d}toFloat64({0}))"}},
      {"STDDEV_POP", {"ifNotFinite(stddevPopStable({d}{0}){w}, NULL)"}},
      {"STDDEV_SAMP", {"ifNotFinite(stddevSampStable({d}{0}){w}, NULL)"}},
      {"VAR_POP", {"ifNotFinite(varPopStable({d}{0}){w}, NULL)"}},
      {"VAR_SAMP", {"ifNotFinite(varSampStable({d}{0}){w}, NULL)"}},
      {"CORR", {"ifNotFinite(corrStable(toFloat64({0}), toFloat64({1})){w}, NULL)"}},
      {"COVAR_POP", {"ifNotFinite(covarPopStable(toFloat64({0}), toFloat64({1})){w}, NULL)"}},
      {"COVAR_SAMP", {"ifNotFinite(covarSampStable(toFloat64({0}), toFloat64({1})){w}, NULL)"}},
      {"PERCENTILE_CONT", {"quantileExactInclusiveOrNull({1})({d}{0})"}},
      {"PERCENTILE_DISC",
       {"arrayElementOrNull(arraySort(groupArray({d}{0}){w}), greatest(toInt64(ceil({1} * count({d}{0}){w})), 1))"}},
      {"APPROX_COUNT_DISTINCT", {"toInt64(uniq({0}){w})"}},
      {"CUME_DIST", {"cume_dist()"}},
      {"PERCENT_RANK", {"percent_rank()"}},
      {"LAG", {"lag({*})"}},
      {"LEAD", {"lead({*})"}},
      {"FIRST_VALUE", {"first_value_respect_nulls({0})"}},
      {"LAST_VALUE", {"last_value_respect_nulls({0})"}},
      {"NTH_VALUE", {"nth_value({*})"}},

      {"CURRENT_DATE", {"today()"}},
      {"CURRENT_TIME", refused},
      {"CURRENT_TIMESTAMP", {"now64(6)"}},
      {"DATE_PART", {"toISOWeek({1})"}, "week"},
      {"DATE_PART", {"toDayOfWeek({1}) % 7", Product}, "dayofweek"},
      {"DATE_PART", {"toDayOfYear({1})"}, "dayofyear"},
      {"DATE_PART", {"toMillisecond({1})"}, "millisecond"},
      {"DATE_PART", {"toInt64(floor(toDecimal64({1}, 6)))"}, "epoch"},
      {"DATE_TRUNC", {"toMonday({1})"}, "week"},
      {"DATEDIFF", {"dateDiff('{0}', toDate32({1}), toDate32({2}))"}, "year quarter month day"},
      {"DATEDIFF", {"intDiv(dateDiff('day', toMonday({1}), toMonday({2})), 7)"}, "week"},
      {"TO_DATE", {"toDate32(parseDateTime64({*}))"}},
      {"TO_TIMESTAMP", {"toDateTime64(toString(parseDateTime64({*})), 6)"}},
      {"TO_CHAR", {"formatDateTime({*})"}},
      // Only text has no zone.
      {"AS_UTC", {"toDateTime64(toString({0}, 'UTC'), 6)"}},
      {"AS_ZONED", {"toDateTime64(toString({0}), 6, 'UTC')"}},
      {"FROM_UTC", {"toDateTime64(toString({0}, {1}), 6)"}},
      {"TO_UTC", {"toDateTime64(toString(toDateTime64(toString({0}), 6, {1}), 'UTC'), 6)"}},

      {"LENGTH", {"toInt64(lengthUTF8({0}))"}},
      {"LOWER", {"lowerUTF8({0})"}},
      {"UPPER", {"upperUTF8({0})"}},
      {"TRIM", {"trimBoth({*})"}},
      {"LTRIM", {"trimLeft({*})"}},
      {"RTRIM", {"trimRight({*})"}},
      {"LEFT", {"leftUTF8({*})"}},
      {"RIGHT", {"substringUTF8({0}, greatest(toInt64(lengthUTF8({0})) - {1}, 0) + 1, {1})"}},
      {"SUBSTRING", {"substringUTF8({*})"}},
      {"SPLIT_PART", {"if({0} IS NULL, NULL, splitByString({1}, ifNull({0}, ''))[{2}])"}},
      {"POSITION", {"toInt64(positionUTF8({1}, {0}))"}},
      {"STARTSWITH", {"startsWith({*})"}},
      {"ENDSWITH", {"endsWith({*})"}},
      {"REGEXP_LIKE", {"match({*})"}},
      {"REGEXP_EXTRACT", {"if(match({0}, {1}), regexpExtract({0}, {1}, 0), NULL)"}},
      {"REGEXP_EXTRACT", {"if(match({0}, {1}), regexpExtract({*}), NULL)"}, "3"},
      {"REGEXP_REPLACE", {"replaceRegexpAll({*})"}},
      {"REGEXP_COUNT", {"toInt64(countMatches({*}))"}},

      // The halves of a double go to the even side. This identity takes those of any type away from zero.
      {"ROUND", {"trunc(2 * {0}) - trunc({0})", Sum}},
      {"ROUND", {"round(trunc(2 * {0}, {1}) - trunc({0}, {1}), {1})"}, "2"},
      {"ROUND", {"round({*})"}, "Integer Decimal"},
      {"POWER", {"pow(toFloat64({0}), toFloat64({1}))"}},
      {"LOG", {"LN({1}) / LN({0})", Product}},
  });
  dialect.refuses({"TRIM", "LTRIM", "RTRIM"}, beyond_ascii);
  return dialect;
}

}  // namespace steelyard::sql
