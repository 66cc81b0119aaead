#include "authoring/diff/meanings.h"

#include <algorithm>
#include <concepts>
#include <functional>
#include <string>
#include <type_traits>

#include "model/inspection.h"
#include "sql/lexer.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

std::uint64_t digest_of(const auto&... parts);

template <class Part>
std::uint64_t part_digest(const Part& part) {
  if constexpr (std::is_enum_v<Part> || std::integral<Part>) {
    return static_cast<std::uint64_t>(part);
  } else if constexpr (std::convertible_to<Part, std::string_view>) {
    return std::hash<std::string_view>()(part);
  } else if constexpr (std::same_as<Part, Duration>) {
    return digest_of(part.count, part.unit);
  } else if constexpr (std::same_as<Part, Period>) {
    return digest_of(part.grain, part.is_fiscal, part.delay);
  } else {
    return part ? digest_of(*part) : 0;
  }
}

/// Their order counts. Where it must not, digests are added up.
std::uint64_t digest_of(const auto&... parts) {
  const std::array<std::uint64_t, sizeof...(parts)> words = {part_digest(parts)...};
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(words.data()), sizeof words});
}

std::uint64_t name_digest(sql::Identifier name) {
  return name.quoted ? digest_of(true, name.text) : digest_of(fold(name.text));
}

std::uint64_t source_digest(const sql::Source& source) {
  std::uint64_t digest = 0;
  for (const sql::Identifier& part : source.name) digest = digest_of(digest, name_digest(part));
  Arena arena;
  const sql::Vendor vendor;
  sql::Lexer lexer(source.query, arena, vendor);
  for (sql::Token token = lexer.next(); token.kind != sql::Token::Kind::End; token = lexer.next()) {
    digest = digest_of(digest, token.written);
  }
  return digest;
}

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};

}  // namespace

const Meaning& Meanings::of(MetricId id) {
  if (const auto known = metrics_.find(id); known != metrics_.end()) return known->second;
  const Metric& metric = model_[id];
  Meaning meaning{.uses = {&metric}};
  if (!metric.fault) {
    meaning.digest = value(*metric.expr, {}, meaning.uses);
    if (metric.expanded_base) value(*metric.expanded_base, {}, meaning.uses);
  }
  return metrics_[id] = std::move(meaning);
}

Meaning Meanings::of(FieldId id) {
  Meaning meaning;
  meaning.digest = field({id}, {model_[id].dataset}, meaning.uses);
  return meaning;
}

Meaning Meanings::of(const Segment& segment) {
  Meaning meaning{.uses = {&segment}};
  if (!segment.fault) meaning.digest = field({segment.membership}, {}, meaning.uses);
  return meaning;
}

Meaning Meanings::of(const Relationship& relationship) {
  Meaning meaning;
  meaning.digest = digest_of(join_of(relationship, meaning.uses), rows_of(relationship.to, meaning.uses).digest);
  return meaning;
}

Meaning Meanings::time_of(MetricId id) {
  Meaning meaning{.uses = of(id).uses};
  std::set<Digest> times;
  for (const auto& [home, time] : times_of(model_, *model_[id].expr, model_[id].time_field)) {
    if (time) times.insert(field({*time}, rows_of(home, meaning.uses), meaning.uses));
  }
  for (const Digest time : times) meaning.digest += time;
  return meaning;
}

const Meaning& Meanings::route(DatasetId home, DatasetId to) {
  const auto [entry, is_new] = routes_.try_emplace({home, to});
  if (is_new && home != to) entry->second.digest = paths({.from = home, .to = to}, entry->second.uses);
  return entry->second;
}

Meaning Meanings::guards_of(DatasetId id) {
  Meaning meaning;
  for (const DatasetId other : ids<DatasetId>(model_.is_governed ? model_.datasets.size() : 0)) {
    for (const Policy& policy : model_[other].policies) {
      if (!policy.rows || (other != id && !policy.propagates)) continue;
      Digest way = 0;
      for (const Path& path : other == id ? std::vector<Path>() : candidate_paths(model_, {id, other, {}, {}, true})) {
        for (const Step step : path) way += join_of(model_[step.relationship], meaning.uses);
      }
      if (other != id && way == 0) continue;
      for (const std::string_view role : policy.exempt_roles) way += digest_of(role);
      meaning.uses.insert(&model_[other]);
      is_in_policy_ = true;
      meaning.digest += digest_of(way, value(*policy.rows, {other}, meaning.uses));
      is_in_policy_ = false;
    }
  }
  return meaning;
}

Meaning Meanings::calendar_table() {
  Meaning meaning;
  const auto add = [&](FieldId id) { meaning.digest = digest_of(meaning.digest, field({id}, {}, meaning.uses)); };
  std::ranges::for_each(model_.calendar.table.to_columns, add);
  for (const std::optional<FieldId>& start : model_.calendar.period_starts) {
    if (start) add(*start);
  }
  return meaning;
}

std::uint64_t Meanings::as_link(const Relationship& one) {
  Uses unused;
  return digest_of(fold(one.name), fold(model_[one.from].name), fold(model_[one.to].name), one.is_default,
                   one.is_one_to_one, one.is_many_to_many, join_of(one, unused), rows_of(one.from, unused).digest,
                   rows_of(one.to, unused).digest);
}

Meanings::Rows Meanings::rows_of(DatasetId id, Uses& uses) {
  const Dataset& dataset = model_[id];
  uses.insert(&dataset);
  Digest filters = 0;
  for (const Expr* filter : dataset.filters) filters += value(*filter, {id}, uses);
  return {id, digest_of(source_digest(dataset.source), filters)};
}

Meanings::Digest Meanings::value(const Expr& expr, const Rows& rows, Uses& uses) {
  switch (expr.kind) {
    case Expr::Kind::Reference: return reference(expr, rows, uses);
    case Expr::Kind::Column: return digest_of(rows.digest, name_digest({expr.text, expr.quoted}));
    case Expr::Kind::Parameter: return parameter(expr);
    default: break;
  }
  const bool is_call = expr.kind == Expr::Kind::Call || expr.kind == Expr::Kind::Native;
  Digest digest = digest_of(expr.kind, expr.kind == Expr::Kind::Call ? expr.op->name : expr.text, expr.distinct,
                            is_call ? Type::Unknown : expr.type);
  for (const Expr* argument : expr.arguments) digest = digest_of(digest, value(*argument, rows, uses));
  return digest;
}

Meanings::Digest Meanings::reference(const Expr& expr, const Rows& rows, Uses& uses) {
  if (expr.refers_to(To::Field)) return field(FieldUse::of(expr.reference), rows, uses);
  if (expr.refers_to(To::Metric)) {
    const Meaning& metric = of(MetricId{expr.reference.index});
    uses.insert_range(metric.uses);
    return metric.digest;
  }
  if (expr.refers_to(To::Measure)) {
    const Rows home = rows_of(home_of(expr), uses);
    return digest_of(home.digest, value(expr[0], home, uses));
  }
  if (!expr.refers_to(To::Derivation)) return digest_of(expr.reference.to);
  const Derivation& derived = model_.derivations[expr.reference.index];
  Digest digest = derivation(derived, uses);
  for (const Expr* argument : expr.arguments) digest = digest_of(digest, value(*argument, rows, uses));
  // A conversion reads the time of its goal, whatever a query groups by.
  if (std::holds_alternative<Conversion>(derived.kind) && expr[0].refers_to(To::Metric)) {
    const Meaning time = time_of(MetricId{expr[0].reference.index});
    uses.insert_range(time.uses);
    digest = digest_of(digest, time.digest);
  }
  return digest;
}

Meanings::Digest Meanings::field(FieldUse use, Rows rows, Uses& uses) {
  const Field& own = model_[use.field];
  uses.insert(&own);
  if (own.fault) return 0;
  if (!rows.dataset) rows = rows_of(use.role ? model_[*use.role].from : own.dataset, uses);
  if (const DatasetId from = rows.dataset.value_or(own.dataset); from != own.dataset || use.role) {
    const PathRequest request{.from = from, .to = own.dataset, .role = use.role, .up_only = true};
    rows = {own.dataset, digest_of(rows.digest, paths(request, uses))};
  }
  const Digest digest = value(*own.expr, rows, uses);
  if (own.type != Type::DateTimeTz && !own.stored_zone) return digest;
  return digest_of(digest, own.stored_zone.value_or(Zone()).name());
}

/// A policy's are the caller's attributes. Others stand for their defaults.
Meanings::Digest Meanings::parameter(const Expr& expr) const {
  if (is_in_policy_ || expr.reference.index >= model_.parameter_rules.size()) return digest_of(expr.text);
  return digest_of(fold(expr.text), model_.parameter_rules[expr.reference.index].default_value.dump());
}

Meanings::Digest Meanings::derivation(const Derivation& derivation, Uses& uses) {
  const auto maybe = [&](const Expr* expr) { return expr ? value(*expr, {}, uses) : 0; };
  const auto count = [&](const std::optional<Count>& one) {
    return one ? digest_of(one->value, maybe(one->parameter)) : 0;
  };
  // Each is taken apart whole, so that a new member can't be forgotten here.
  const Overloaded settings = {
      [&](const Offset& kind) {
        const auto& [distance, unit, is_forward, calculation, takes_any_axis] = kind;
        return digest_of(count(distance), unit, is_forward, calculation, takes_any_axis);
      },
      [&](const Window& kind) {
        const auto& [function, frame, n, periods, preceding, reset, partition, by_time, descending, ties, full] = kind;
        return digest_of(function->name, frame, count(n), count(periods), count(preceding), reset, partition, by_time,
                         descending, ties, full);
      },
      [](const Span& kind) {
        const auto& [trailing, to_date, offset, is_from_last_day] = kind;
        return digest_of(trailing, to_date, offset, is_from_last_day);
      },
      [&](const Credit& kind) {
        const auto& [goal, goal_fields, counted, within] = kind;
        const Meaning time = time_of(MetricId{goal->reference.index});
        uses.insert_range(time.uses);
        Digest digest = digest_of(maybe(goal), time.digest, maybe(counted), within);
        for (const Expr* one : goal_fields) digest = digest_of(digest, maybe(one));
        return digest;
      },
      [](const Finer& kind) { return digest_of(kind.function->name, kind.distinct); },
      [](const Coarser& kind) { return digest_of(kind.level); },
      [](const Balance& kind) { return digest_of(kind.is_closing); },
      [](const PerEntity& kind) { return digest_of(kind.takes_context_filter); },
      [](const Conversion& kind) { return digest_of(kind.within); },
      [](const Baseline& kind) { return digest_of(kind.calculation); },
  };
  return digest_of(derivation.kind.index(), std::visit(settings, derivation.kind), maybe(derivation.empty_value));
}

Meanings::Digest Meanings::join_of(const Relationship& relationship, Uses& uses) {
  uses.insert(&relationship);
  if (relationship.fault) return 0;
  const auto column = [&](FieldId id) { return field({id}, {model_[id].dataset}, uses); };
  Digest pairs = 0;
  for (std::size_t i = 0; i < relationship.from_columns.size(); ++i) {
    pairs += digest_of(column(relationship.from_columns[i]), column(relationship.to_columns[i]));
  }
  if (const std::optional<Validity>& valid = relationship.validity) {
    pairs += digest_of(column(valid->at), column(valid->start), column(valid->end), valid->includes_end);
  }
  return digest_of(pairs, relationship.is_inner);
}

Meanings::Digest Meanings::paths(const PathRequest& request, Uses& uses) {
  Digest all = 0;
  for (const Path& path : best_paths(model_, request)) {
    Digest digest = 0;
    for (const Step step : path) {
      digest = digest_of(digest, step.is_up, step.fans_out(model_), join_of(model_[step.relationship], uses),
                         rows_of(step.target(model_), uses).digest);
    }
    all += digest;
  }
  return all;
}

}  // namespace steelyard
