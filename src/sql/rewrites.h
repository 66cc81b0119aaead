// What dialects share: rewrites that stand in for a missing function, and adapters that mend a function's arguments.
#pragma once

#include <string>
#include <string_view>

#include "sql/dialect.h"

namespace steelyard::sql {

// Circumstances

std::size_t count_characters(std::string_view text);
/// Other than NULL.
bool is_literal(const Expr& expr);
bool has_computed_option(const Expr& call);
bool is_positive_literal(const Expr& expr);
/// Whether a window has a frame such as RANGE 3 PRECEDING.
bool has_range_offset(const Expr& over);

inline constexpr Circumstance with_computed_option("with more than its first argument computed", has_computed_option);
inline constexpr Circumstance with_computed_replacement("with a computed replacement",
                                                        [](const Expr& call) { return !is_literal(call[2]); });
inline constexpr Circumstance without_plain_index("with an index other than a positive number",
                                                  [](const Expr& call) { return !is_positive_literal(call[2]); });
inline constexpr Circumstance with_range_offset("with a RANGE of some distance", has_range_offset);
inline constexpr Circumstance with_distinct("with DISTINCT", [](const Expr& call) { return call.distinct; });
inline constexpr Circumstance of_percentile("of a median or a percentile", [](const Expr& over) {
  return over[0].is("MEDIAN") || over[0].op->name.contains("PERCENTILE");
});

inline constexpr Circumstance with_several_characters("of anything but one given character", [](const Expr& call) {
  return call.arguments.size() == 2 && (!is_literal(call[1]) || count_characters(call[1].text) != 1);
});

template <Type from, Type to>
bool is_cast(const Expr& cast) {
  return cast[0].type == from && cast[1].type == to;
}

inline constexpr Circumstance boolean_to_text("of a boolean to text", is_cast<Type::Boolean, Type::String>);
inline constexpr Circumstance text_to_boolean("of text to a boolean", is_cast<Type::String, Type::Boolean>);

// Names

template <std::size_t bytes>
bool fits_in(std::string_view name) {
  return name.size() <= bytes;
}

// Rewrites

/// DATEDIFF, from DATE_PART and DATE_TRUNC.
const Expr* count_boundaries(const Expr& call, Builder& build);
/// DATEADD of years, quarters, weeks or milliseconds, as one of months, days or seconds.
const Expr* in_other_unit(const Expr& call, Builder& build);
/// `%`, from TRUNC.
const Expr* remainder_by_division(const Expr& call, Builder& build);
/// MEDIAN and APPROX_PERCENTILE, as PERCENTILE_CONT.
const Expr* as_percentile(const Expr& call, Builder& build);
/// A boolean cast to text, where it would be a digit.
const Expr* spell_out_boolean(const Expr& call, Builder& build);
/// ILIKE, as LIKE.
const Expr* like_in_lower_case(const Expr& call, Builder& build);
/// IN and NOT IN, as comparisons.
const Expr* compare_with_each(const Expr& call, Builder& build);
/// REGEXP_FULL_MATCH, as REGEXP_LIKE.
const Expr* anchor_pattern(const Expr& call, Builder& build);

// Adapters

/// For `||`, where it takes only text.
const Expr* cast_to_text(const Expr& call, Builder& build);
/// For the functions of time, where a date would not be taken as its midnight.
const Expr* cast_to_timestamp(const Expr& call, Builder& build);
/// For LEFT, RIGHT and SUBSTRING: positions from 1 and counts from 0, on which alone warehouses agree.
const Expr* count_forward(const Expr& call, Builder& build);
/// For REGEXP_EXTRACT: group 0 is the whole match.
const Expr* drop_group_zero(const Expr& call, Builder& build);
/// For LIKE and ILIKE, where a backslash escapes by default.
const Expr* double_backslashes(const Expr& call, Builder& build);
/// For LIKE ESCAPE, where nothing but a backslash escapes. It leaves a computed pattern alone.
const Expr* escape_with_backslash(const Expr& call, Builder& build);
/// For REGEXP_REPLACE, where a group is $1. It leaves a computed replacement alone.
const Expr* groups_with_dollars(const Expr& call, Builder& build);
/// For OVER, where a ranking needs an ORDER BY.
const Expr* order_by_nothing(const Expr& call, Builder& build);
/// For OVER, where an ordered window does not end at the current row and its peers by default.
const Expr* state_default_frame(const Expr& call, Builder& build);
/// For OVER, where NULLs sort first unless a second key moves them, which a RANGE of some distance does not allow.
const Expr* negate_range_key(const Expr& call, Builder& build);

// For writing more of them

const Expr* with_argument(const Expr& call, std::size_t index, const Expr* argument, Builder& build);

/// Another syntax for what a LIKE pattern says.
struct Wildcards {
  char any_text;
  char any_character;
  /// The characters that must stand between `before` and `after` to mean themselves.
  std::string_view special;
  std::string_view before;
  std::string_view after;

  /// `escape` may be empty.
  std::string translate(std::string_view pattern, std::string_view escape) const;
};

}  // namespace steelyard::sql
