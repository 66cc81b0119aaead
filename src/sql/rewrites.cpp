#include "sql/rewrites.h"

#include <optional>

#include "base/number_text.h"
#include "base/text.h"

namespace steelyard::sql {
namespace {

/// Small enough that a sum of a few can't overflow.
std::optional<std::int64_t> small_integer(const Expr& expr) {
  if (!is_literal(expr) || expr.type != Type::Integer) return std::nullopt;
  return number_in<std::int32_t>(expr.text);
}

/// Arithmetic on positions in a text, which is done here where its operands are known.
struct Positions {
  const Expr* plus(const Expr* a, const Expr* b) const {
    const auto [x, y] = std::pair(small_integer(*a), small_integer(*b));
    return x && y ? build.integer(*x + *y) : y == 0 ? a : build.call("+", {a, b});
  }

  const Expr* minus(const Expr* a, const Expr* b) const {
    const auto [x, y] = std::pair(small_integer(*a), small_integer(*b));
    return x && y ? build.integer(*x - *y) : build.call("-", {a, b});
  }

  const Expr* if_below(const Expr* value, int bound, const Expr* then, const Expr* otherwise) const {
    if (const auto known = small_integer(*value)) return *known < bound ? then : otherwise;
    return build.when(build.call("<", {value, build.integer(bound)}), then, otherwise);
  }

  const Expr* at_least(int bound, const Expr* value) const {
    return if_below(value, bound, build.integer(bound), value);
  }

  Builder& build;
};

const Expr* with_clause(const Expr& over, std::size_t position, const Expr* clause, Builder& build) {
  ExprList clauses(over[1].arguments.begin(), over[1].arguments.end());
  clauses.insert(clauses.begin() + static_cast<std::ptrdiff_t>(position), clause);
  return with_argument(over, 1, build.rebuild(over[1], clauses), build);
}

constexpr Wildcards with_backslash = {'%', '_', R"(%_\)", R"(\)", ""};

}  // namespace

bool is_literal(const Expr& expr) {
  return expr.kind == Expr::Kind::Literal && !expr.is_null();
}

bool has_computed_option(const Expr& call) {
  return !std::ranges::all_of(call.arguments.subspan(1), [](const Expr* option) { return is_literal(*option); });
}

bool is_positive_literal(const Expr& expr) {
  return small_integer(expr) > 0;
}

bool has_range_offset(const Expr& over) {
  const std::string_view frame = over[1].arguments.empty() ? "" : over[1].arguments.back()->text;
  return frame.starts_with("RANGE") && std::ranges::any_of(frame, is_digit);
}

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

const Expr* count_boundaries(const Expr& call, Builder& build) {
  const std::string_view unit = call[0].text;
  const auto change_in = [&](std::string_view part, std::string_view truncated_to = {}) {
    const auto of = [&](const Expr* time) {
      return build.call("DATE_PART",
                        {build.keyword(part), truncated_to.empty() ? time : build.truncate(truncated_to, time)});
    };
    return build.call("-", {of(&call[2]), of(&call[1])});
  };
  const auto within = [&](std::string_view whole, int count) {
    return build.call("+", {build.call("*", {change_in(whole), build.integer(count)}), change_in(unit)});
  };
  if (unit == "year") return change_in("year");
  if (unit == "quarter" || unit == "month") return within("year", unit == "month" ? 12 : 4);
  if (unit == "second") return change_in("epoch");
  if (unit == "millisecond") return within("epoch", 1000);
  const int seconds = unit == "week" ? 604'800 : unit == "day" ? 86'400 : unit == "hour" ? 3'600 : 60;
  // Nothing remains, so every kind of division gives the same.
  return build.cast(build.call("/", {change_in("epoch", unit), build.integer(seconds)}), Type::Integer);
}

const Expr* in_other_unit(const Expr& call, Builder& build) {
  const std::string_view unit = call[0].text;
  const auto [other, factor] = unit == "year"      ? std::pair("month", "12")
                               : unit == "quarter" ? std::pair("month", "3")
                               : unit == "week"    ? std::pair("day", "7")
                                                   : std::pair("second", "0.001");
  return build.call("DATEADD", {build.keyword(other), build.call("*", {&call[1], build.number(factor)}), &call[2]});
}

const Expr* remainder_by_division(const Expr& call, Builder& build) {
  const Expr* quotient = build.call("TRUNC", {build.call("/", call.arguments)});
  return build.call("-", {&call[0], build.call("*", {&call[1], quotient})});
}

const Expr* as_percentile(const Expr& call, Builder& build) {
  const ExprList arguments = {&call[0], call.is("MEDIAN") ? build.number("0.5") : &call[1]};
  return build.call("PERCENTILE_CONT", arguments, call.distinct);
}

const Expr* spell_out_boolean(const Expr& call, Builder& build) {
  return build.call("CASE", {build.call("WHEN", {&call[0], build.string("true")}),
                             build.call("WHEN", {build.call("NOT", {&call[0]}), build.string("false")})});
}

const Expr* like_in_lower_case(const Expr& call, Builder& build) {
  return build.call("LIKE", {build.call("LOWER", {&call[0]}), build.call("LOWER", {&call[1]})});
}

const Expr* compare_with_each(const Expr& call, Builder& build) {
  ExprList tests;
  for (const Expr* value : call[1].arguments) tests.push_back(build.call("=", {&call[0], value}));
  const Expr* any = tests.size() == 1 ? tests[0] : build.call("OR", tests);
  return call.is("IN") ? any : build.call("NOT", {any});
}

const Expr* anchor_pattern(const Expr& call, Builder& build) {
  const Expr* whole = is_literal(call[1]) ? build.string(build.keep("^(" + std::string(call[1].text) + ")$"))
                                          : build.call("||", {build.string("^("), &call[1], build.string(")$")});
  return build.call("REGEXP_LIKE", {&call[0], whole});
}

const Expr* cast_to_text(const Expr& call, Builder& build) {
  return build.rewrite_arguments(
      call, [&](const Expr* piece) { return piece->type == Type::String ? piece : build.cast(piece, Type::String); });
}

const Expr* cast_to_timestamp(const Expr& call, Builder& build) {
  const std::size_t last = call.arguments.size() - 1;
  const std::size_t index = call.is("TO_CHAR") || call.is("FROM_UTC") || call.is("TO_UTC") ? 0 : last;
  const bool is_about_days = call[0].kind == Expr::Kind::Keyword && !call.is("DATEADD") &&
                             (grain_named(call[0].text) >= Grain::Day || call[0].text.starts_with("dayof"));
  if (is_about_days || call[index].type == Type::DateTime) return &call;
  return with_argument(call, index, build.cast(&call[index], Type::DateTime), build);
}

const Expr* count_forward(const Expr& call, Builder& build) {
  const Positions p{build};
  const Expr* text = &call[0];
  const Expr* from_end = p.plus(build.call("LENGTH", {text}), &call[1]);
  if (!call.is("SUBSTRING")) {
    return build.rebuild(call, {{text, p.if_below(&call[1], 0, p.at_least(0, from_end), &call[1])}});
  }

  const Expr* start = p.if_below(&call[1], 0, p.at_least(1, p.plus(from_end, build.integer(1))), &call[1]);
  if (call.arguments.size() == 2) return build.rebuild(call, {{text, p.at_least(1, start)}});
  // A negative count takes what comes before the start.
  const Expr* count = &call[2];
  const Expr* end = p.at_least(1, p.plus(start, count));
  const Expr* first = p.at_least(1, start);
  return build.rebuild(
      call, {{text, p.if_below(count, 0, end, first), p.if_below(count, 0, p.minus(first, end), p.minus(end, first))}});
}

const Expr* drop_group_zero(const Expr& call, Builder& build) {
  return call.arguments.size() == 3 && small_integer(call[2]) == 0 ? build.rebuild(call, call.arguments.first(2))
                                                                   : &call;
}

const Expr* double_backslashes(const Expr& call, Builder& build) {
  if (!is_literal(call[1])) {
    return with_argument(call, 1, build.call("REPLACE", {&call[1], build.string(R"(\)"), build.string(R"(\\)")}),
                         build);
  }
  return with_argument(call, 1, build.string(build.keep(with_backslash.translate(call[1].text, ""))), build);
}

const Expr* escape_with_backslash(const Expr& call, Builder& build) {
  if (has_computed_option(call)) return &call;
  const std::string_view pattern = build.keep(with_backslash.translate(call[1].text, call[2].text));
  return build.rebuild(call, {{&call[0], build.string(pattern), build.string(R"(\)")}});
}

const Expr* groups_with_dollars(const Expr& call, Builder& build) {
  if (!is_literal(call[2])) return &call;
  const std::string_view written = call[2].text;
  std::string translated;
  bool follows_group = false;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const bool is_escaped = written[i] == '\\' && i + 1 < written.size();
    const char c = written[is_escaped ? ++i : i];
    const bool is_group = is_escaped && is_digit(c);
    if (is_group || c == '$' || c == '\\' || (follows_group && is_digit(c))) translated += is_group ? '$' : '\\';
    translated += c;
    follows_group = is_group;
  }
  return with_argument(call, 2, build.string(build.keep(translated)), build);
}

const Expr* order_by_nothing(const Expr& call, Builder& build) {
  const Exprs clauses = call[1].arguments;
  const bool is_ordered = std::ranges::any_of(clauses, [](const Expr* clause) { return clause->is("ORDER BY"); });
  if (is_ordered || call[0].op->role != Role::Window) return &call;
  const bool is_partitioned = !clauses.empty() && clauses[0]->is("PARTITION BY");
  return with_clause(call, is_partitioned ? 1 : 0, build.call("ORDER BY", {build.null()}), build);
}

const Expr* state_default_frame(const Expr& call, Builder& build) {
  const Exprs clauses = call[1].arguments;
  const bool reads_frame = call[0].is("LAST_VALUE") || call[0].is("NTH_VALUE");
  if (!reads_frame || clauses.empty() || !clauses.back()->is("ORDER BY")) return &call;
  return with_clause(call, clauses.size(), build.keyword("RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"), build);
}

const Expr* negate_range_key(const Expr& call, Builder& build) {
  if (!has_range_offset(call)) return &call;
  const Expr* clauses = build.rewrite(&call[1], [&](const Expr& key) -> const Expr* {
    if (!key.is("ASC") && !key.is("DESC NULLS FIRST")) return nullptr;
    return build.call(key.is("ASC") ? Op("DESC") : Op("ASC NULLS FIRST"), {build.call("NEGATE", {&key[0]})});
  });
  return with_argument(call, 1, clauses, build);
}

const Expr* with_argument(const Expr& call, std::size_t index, const Expr* argument, Builder& build) {
  ExprList arguments(call.arguments.begin(), call.arguments.end());
  arguments[index] = argument;
  return build.rebuild(call, arguments);
}

std::string Wildcards::translate(std::string_view pattern, std::string_view escape) const {
  std::string translated;
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    const bool is_escaped = !escape.empty() && pattern.size() > escape.size() && pattern.starts_with(escape);
    if (is_escaped) pattern.remove_prefix(escape.size());
    const char c = pattern[0];
    if (!is_escaped && (c == '%' || c == '_')) {
      translated += c == '%' ? any_text : any_character;
    } else if (special.contains(c)) {
      translated.append(before).append(1, c).append(after);
    } else {
      translated += c;
    }
  }
  return translated;
}

}  // namespace steelyard::sql
