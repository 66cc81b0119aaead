#include "query/filters.h"

#include <fmt/format.h>

#include "base/ascii.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/inspection.h"
#include "query/lookup.h"
#include "sql/binder.h"
#include "sql/lexer.h"
#include "sql/parser.h"

namespace steelyard {
namespace {

using sql::Expr;
using sql::Syntax;
using To = sql::Reference::To;

class FilterScope : public sql::Scope {
 public:
  FilterScope(const Access& access, sql::Builder& build, const BoundQuery& bound, bool takes_metrics)
      : access_(access), build_(build), bound_(bound), takes_metrics_(takes_metrics) {}

  const Expr* name(const Syntax& name, const sql::Place& place) override {
    const std::string text = full_text(name);
    if (find_metric(access_, text) && (takes_metrics_ || !find_field(access_, text))) return metric(name, place);
    if (same_name(text, metric_time) || find_field(access_, text)) return bind_source(text, access_, build_);
    const auto group = std::ranges::find_if(bound_.groups, [&](const auto& one) { return same_name(one.name, text); });
    if (group != bound_.groups.end()) {
      return group->period ? bucket_of(group->source, *group->period, build_) : group->source;
    }

    try {
      refuse_unknown_field(access_, text, name.written, takes_metrics_);
    } catch (Error& error) {
      if (auto* respelling = std::get_if<Respelling>(&error.mend)) {
        respelling->replacement = in_quotes_where_needed(respelling->replacement);
      } else if (name.qualifier.empty()) {
        error.hint = fmt::format("If it is a value, put it in single quotes: '{}'.", excerpt(name.text));
      }
      throw;
    }
  }

  const Expr* metric(const Syntax& name, const sql::Place& /*place*/) override {
    if (!takes_metrics_) sql::refuse_expression("Only `where_sql` can filter by a metric.");
    return reference_to(access_.model, metric_named(access_, full_text(name)), build_);
  }

  void admit_aggregate(const Syntax& call) override {
    throw Error("aggregate_in_where", fmt::format("A filter can't hold the aggregate `{}`.", excerpt(call.written)),
                "Compare a metric by its name instead, as in `revenue > 100`.");
  }

  void admit_window(const Syntax& call) override {
    sql::refuse_expression(fmt::format("A filter can't hold the window function `{}`.", excerpt(call.written)));
  }

  void admit_native(const Syntax& call) override {
    const bool is_type = call.kind == Syntax::Kind::TypeName;
    Error error("unsupported_filter", fmt::format("The expression language has no {} named {}.",
                                                  is_type ? "type" : "function", excerpt(call.text)));
    throw is_type ? error : Suggestions(call.text, sql::function_names()).attach_to(std::move(error));
  }

 private:
  static std::string full_text(const Syntax& name) {
    return name.qualifier.empty() ? std::string(name.text) : fmt::format("{}.{}", name.qualifier, name.text);
  }

  const Access& access_;
  sql::Builder& build_;
  const BoundQuery& bound_;
  bool takes_metrics_;
};

/// Runs `bind`, and says of a fault in the text which argument has it.
const Expr* as_filter(std::string_view key, auto&& bind) {
  try {
    return bind();
  } catch (Error& error) {
    if (error.code == "invalid_expression") {
      error.code = "unsupported_filter";
      error.message = fmt::format("In `{}`: {}", key, error.message);
    }
    throw;
  }
}

class FilterBinder {
 public:
  FilterBinder(const Access& access, sql::Builder& build, BoundQuery& bound)
      : access_(access), build_(build), bound_(bound) {}

  void where(std::string_view text) {
    const sql::ExprList all = terms(text, "where_sql", true);
    // A rank or a share is among all groups, so a filter that picks groups has to come after it.
    const auto ranks = [&](const Expr* value) { return is_relative(access_.model, *value); };
    const auto is_share = [](const Derivation& own) { return std::holds_alternative<Coarser>(own.kind); };
    const bool has_rank = std::ranges::any_of(bound_.derivations, is_share) || std::ranges::any_of(all, ranks) ||
                          std::ranges::any_of(bound_.metrics, ranks, &BoundQuery::Output::value);
    for (const Expr* term : all) {
      const bool names_metric = sql::any_of(*term, [](const Expr& part) { return part.refers_to(To::Metric); });
      const Expr* ungrouped = nullptr;
      const Expr* on_result = names_metric || has_rank ? over_groups(term, ungrouped) : nullptr;
      if (names_metric && ungrouped) refuse_mixed(*ungrouped);
      if (on_result && !ungrouped) {
        bound_.result_filters.push_back(on_result);
      } else {
        bound_.row_filters.push_back(term);
      }
    }
  }

  void context(std::string_view text) {
    bound_.context_filters = terms(text, "context_filter", false);
    bound_.row_filters.append_range(bound_.context_filters);
  }

  void segment(std::string_view name) {
    const FieldId membership = segment_named(access_, name).membership;
    bound_.row_filters.push_back(
        build_.reference(FieldUse{membership}.reference(), Type::Boolean, access_.model[membership].expr));
  }

  void structured(const Query::Filter& filter) {
    const Expr* subject = bind_source(filter.dimension.field, access_, build_);
    if (const std::optional<Period> period = filter.dimension.period) {
      require_calendar(access_, *subject);
      subject = bucket_of(subject, *period, build_);
    }
    sql::split_terms(as_filter("filters", [&] { return structured_condition(filter, subject, build_); }),
                     bound_.row_filters);
  }

 private:
  sql::ExprList terms(std::string_view text, std::string_view key, bool takes_metrics) {
    sql::ExprList all;
    if (text.empty()) return all;
    FilterScope scope(access_, build_, bound_, takes_metrics);
    const auto bind = [&] {
      return sql::as_condition(sql::bind(sql::parse(text, build_.arena()), scope, build_), text);
    };
    sql::split_terms(as_filter(key, bind), all);
    return all;
  }

  /// `term` with groups in the place of the fields that are grouped. Sets `ungrouped` to a field that is not.
  const Expr* over_groups(const Expr* term, const Expr*& ungrouped) {
    return build_.rewrite(term, [&](const Expr& part) -> const Expr* {
      if (!part.refers_to(To::Field) && !part.refers_to(To::MetricTime) && !part.is("BUCKET")) return nullptr;
      for (std::uint32_t i = 0; i < bound_.groups.size(); ++i) {
        const BoundQuery::Group& group = bound_.groups[i];
        const Expr* column = group.period ? bucket_of(group.source, *group.period, build_) : group.source;
        if (sql::same(*column, part)) return build_.reference({To::Group, i}, part.type);
      }
      return ungrouped = part.is("BUCKET") ? &part[1] : &part;
    });
  }

  [[noreturn]] void refuse_mixed(const Expr& field) const {
    const std::string name = name_of_source(access_.model, field);
    throw Error(
        "unsupported_filter",
        fmt::format("One term of `where_sql` names both a metric and '{}', which is not a column of the result.", name),
        "Join the two conditions with AND, or group by that field. A time bucket goes by its column's name.");
  }

  const Access& access_;
  sql::Builder& build_;
  BoundQuery& bound_;
};

}  // namespace

std::string in_quotes_where_needed(std::string_view name) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(name, ".")) {
    const auto is_plain = [](char c) { return !is_ascii(c) || is_identifier_character(c); };
    const bool is_word = std::ranges::all_of(part, is_plain) && !is_digit(part.front());
    parts.push_back(is_word ? std::string(part) : fmt::format("\"{}\"", part));
  }
  return join(parts, ".");
}

void bind_filters(const Query& query, const Access& access, sql::Builder& build, BoundQuery& bound) {
  FilterBinder binder(access, build, bound);
  binder.where(query.where_sql);
  binder.context(query.context_filter);
  for (const Query::Filter& filter : query.filters) binder.structured(filter);
  for (const std::string_view name : query.segments) binder.segment(name);
}

}  // namespace steelyard
