// What nearly every warehouse needs in order to mean what DuckDB means.
#include <fmt/format.h>

#include "base/text.h"
#include "sql/dialects/dialects.h"

namespace steelyard::sql {
namespace {

bool is_exact_number(Type type) {
  return type == Type::Integer || type == Type::Decimal;
}

constexpr Circumstance of_fraction("of a fraction", [](const Expr& cast) {
  return (cast[0].type == Type::Decimal || cast[0].type == Type::Float) && is_exact_number(cast[1].type);
});

/// It may be text, which ROUND would read as a double. The scale, if there is one, ends the type's text: "(38, 9)".
constexpr Circumstance of_unknown_type("of an unknown type", [](const Expr& cast) {
  const std::string_view scale = cast[1].text.substr(std::min(cast[1].text.find(' '), cast[1].text.size()));
  return cast[0].type == Type::Unknown && is_exact_number(cast[1].type) && (scale.size() < 4 || scale < " 18)");
});

}  // namespace

const Expr* complete_date(const Expr& call, Builder& build) {
  const std::string format = to_upper(call[1].text);
  const bool has_month = format.contains("MM") || format.contains("MON");
  const bool has_day = format.contains("DD");
  if (has_month && has_day) return &call;
  const Expr* text = build.call("||", {&call[0], build.string(has_month || has_day ? " 01" : " 01 01")});
  const std::string whole = fmt::format("{}{}{}", format, has_month ? "" : " MM", has_day ? "" : " DD");
  return build.rebuild(call, {{text, build.format(build.keep(whole))}});
}

void round_before_casting(Dialect& dialect) {
  dialect.differs({
      {"CAST", {"CAST(ROUND({0}, {s}) AS {1})"}, of_fraction},
      {"CAST", {"CAST(ROUND(CAST({0} AS DECIMAL(38, 18)), {s}) AS {1})"}, of_unknown_type},
  });
}

void keep_nulls_in_text(Dialect& dialect) {
  dialect.strings.empty_is_null = true;
  dialect.differs({
      {"||", {"CASE WHEN {* IS NULL OR } IS NULL THEN NULL ELSE {* || } END"}},
      {"REPLACE", {"CASE WHEN {* IS NULL OR } IS NULL THEN NULL ELSE REPLACE({*}) END"}, with_computed_option},
      {"REGEXP_REPLACE", refused, with_computed_option},
  });
}

void keep_nulls_in_extremes(Dialect& dialect) {
  dialect.differs({
      {"GREATEST", {"CASE WHEN {* IS NULL OR } IS NULL THEN NULL ELSE GREATEST({*}) END"}},
      {"LEAST", {"CASE WHEN {* IS NULL OR } IS NULL THEN NULL ELSE LEAST({*}) END"}},
  });
}

void escape_only_with_backslash(Dialect& dialect) {
  dialect.adapts(escape_with_backslash, {"LIKE ESCAPE"});
  dialect.differs({
      {"LIKE ESCAPE", {"{0} LIKE {1}", Precedence::Comparison}},
      {"LIKE ESCAPE", refused, with_computed_option},
  });
}

Dialect common() {
  using enum Precedence;
  Dialect dialect;
  dialect.adapts(cast_to_text, {"||"});
  dialect.adapts(cast_to_timestamp,
                 {"DATE_PART", "DATE_TRUNC", "DATEADD", "TO_CHAR", "FROM_UTC", "TO_UTC", "AS_ZONED"});
  dialect.adapts(count_forward, {"LEFT", "RIGHT", "SUBSTRING"});
  dialect.adapts(drop_group_zero, {"REGEXP_EXTRACT"});
  dialect.differs({
      {"ILIKE", like_in_lower_case},
      {"REGEXP_FULL_MATCH", anchor_pattern},
      {"DATEDIFF", count_boundaries},
      {"MEDIAN", as_percentile},
      {"APPROX_PERCENTILE", as_percentile},
      {"STARTSWITH", {"LEFT({0}, LENGTH({1})) = {1}", Comparison}},
      {"ENDSWITH", {"RIGHT({0}, LENGTH({1})) = {1}", Comparison}},
  });
  dialect.refuses({"SPLIT_PART"}, without_plain_index);
  return dialect;
}

}  // namespace steelyard::sql
