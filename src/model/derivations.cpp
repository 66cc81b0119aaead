#include "model/derivations.h"

#include <fmt/format.h>

#include "base/text.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

/// `value` with each of its measures over only the rows for which `condition` holds.
const Expr* only_where(MetricScope& scope, const Expr* value, const Expr* condition) {
  const Model& model = scope.draft.model;
  sql::Builder& build = scope.draft.build;
  return build.rewrite(value, [&](const Expr& part) -> const Expr* {
    if (part.refers_to(To::Metric)) return only_where(scope, model[MetricId{part.reference.index}].expr, condition);
    if (part.refers_to(To::Derivation)) throw Error("unsupported_metric", "Its base must be made of plain aggregates.");
    return part.refers_to(To::Measure) ? measure_where(part, condition, build) : nullptr;
  });
}

/// Expanding a base leaves its metrics behind, so what they say has to be carried over.
void inherit(Metric& metric, const Model& model, const Expr& base) {
  metric.expanded_base = &base;
  const std::vector<MeasureTime> times = times_of(model, base, std::nullopt);
  for_each_part(model, base, [&](const Expr& part) {
    if (!part.refers_to(To::Metric)) return;
    const Metric& used = model[MetricId{part.reference.index}];
    metric.caveats.append_range(used.caveats);
    if (!metric.only_by) metric.only_by = used.only_by;
    if (!used.time_field || metric.time_field) return;
    if (!std::ranges::all_of(times, [&](const MeasureTime& time) { return time.field == used.time_field; })) {
      throw Error("unsupported_metric", "The parts of its base go by different time fields.", "Derive from each part.");
    }
    metric.time_field = used.time_field;
  });
}

const Expr* filtered(MetricScope& scope, Metric& metric, const Json& derive) {
  const Model& model = scope.draft.model;
  const Expr* base = scope.metric_named(required(derive, "base"), "base");
  const std::vector<DatasetId> homes = homes_of(model, *base);
  if (!scope.dataset && homes.size() == 1) scope.dataset = homes.front();
  const Parsed where = scope.draft.parse(required(derive, "where"));
  const Expr* condition = scope.bind_condition(where);
  for (const DatasetId home : homes) scope.require_reach(home, *condition);
  inherit(metric, model, *base);
  metric.definition = scope.draft.build.keep(fmt::format("{} where {}", derive["base"].text(), where.text));
  return only_where(scope, base, condition);
}

const Expr* composed(MetricScope& scope, Metric& metric, const Json& derive) {
  sql::Builder& build = scope.draft.build;
  const Parsed parsed = scope.draft.parse(required(derive, "expr"));
  metric.definition = parsed.text;
  const Expr* value = scope.bind_value(parsed);
  if (derive["fill"].is_null()) return value;
  const Expr* fill = scope.draft.number(derive["fill"], "fill");
  return build.rewrite(value, [&](const Expr& part) {
    return part.refers_to(To::Metric) ? build.call("COALESCE", {&part, fill}) : nullptr;
  });
}

Duration duration_of(const Json& text, std::string_view key) {
  if (const std::optional<Duration> duration = Duration::parse(text.text())) return *duration;
  refuse_setting(text, key, "a length of time, such as 30 days");
}

/// A dataset stands for its key.
sql::ExprList entity_of(MetricScope& scope, const Json& entity) {
  const Model& model = scope.draft.model;
  sql::ExprList fields;
  const DatasetId* dataset = entity.is_string() ? find(model.datasets_by_name, entity.text()) : nullptr;
  if (!dataset) {
    for (const Json& name : one_or_many(entity)) fields.push_back(scope.field_named(name, "entity"));
    return fields;
  }
  return scope.draft.key_references(*dataset);
}

/// The rows of `base` that are followed in time by some of `to`.
const Expr* followed(MetricScope& scope, Metric& metric, const Expr* base, const Json& conversion) {
  const Model& model = scope.draft.model;
  check_keys(conversion, "to entity within calculation", "invalid_extension");
  inherit(metric, model, *base);
  const std::vector<MeasureTime> times = times_of(model, *base, metric.time_field);
  const std::optional<FieldId> time = times.size() == 1 ? times.front().field : std::nullopt;
  if (!time) {
    throw Error("no_primary_time_dimension", "A conversion starts from one dataset's rows, with one time field.",
                "Give it `time_dimension`.");
  }

  sql::ExprList arguments = {scope.metric_named(required(conversion, "to"), "to"), scope.draft.reference({*time})};
  arguments.append_range(entity_of(scope, required(conversion, "entity")));
  for (const Expr* field : std::span(arguments).subspan(1)) scope.require_reach(times.front().home, *field);
  const Expr* is_converted =
      scope.derive({Conversion{duration_of(required(conversion, "within"), "within")}}, arguments, Type::Boolean);
  return only_where(scope, base, is_converted);
}

/// The measure that `value` is, which must be one SUM or COUNT.
const Expr& tally_of(const Model& model, const Expr& value) {
  const Expr& definition = definition_of(model, value);
  if (definition.refers_to(To::Measure)) {
    const Expr& call = definition[0];
    if (call.is("COUNT") || (call.is("SUM") && !call.distinct)) return definition;
  }
  throw Error("unsupported_metric", "With `credit`, its base and `to` must each be one SUM or COUNT.");
}

/// `to`, over those of its rows that follow a row of `base` in time.
const Expr* credited(MetricScope& scope, Metric& metric, const Expr* base, const Json& conversion) {
  const Model& model = scope.draft.model;
  check_keys(conversion, "to entity to_entity within calculation credit", "invalid_extension");
  if (conversion["credit"].text() != "latest") refuse_setting(conversion["credit"], "credit", "latest");
  Credit credit{.goal = scope.metric_named(required(conversion, "to"), "to")};
  if (const Json* within = conversion.find("within")) credit.within = duration_of(*within, "within");
  const Expr& goal = tally_of(model, *credit.goal);
  if (goal[0].distinct) credit.counted = &goal[0][0];
  if (credit.counted && !credit.counted->refers_to(To::Field)) {
    throw Error("unsupported_metric", "With `credit`, a distinct count in `to` must be of a field, with no filter.");
  }

  sql::ExprList arguments = entity_of(scope, required(conversion, "entity"));
  credit.goal_fields = conversion.find("to_entity") ? entity_of(scope, conversion["to_entity"]) : arguments;
  if (credit.goal_fields.size() != arguments.size()) {
    refuse_setting(conversion["to_entity"], "to_entity", "a list as long as `entity`");
  }
  for (const Expr* field : arguments) scope.require_reach(home_of(tally_of(model, *base)), *field);
  for (const Expr* field : credit.goal_fields) scope.require_reach(home_of(goal), *field);

  // The goal is no argument, since a query's groups and filters don't apply to it. It must still be visible.
  sql::ExprList unlisted = credit.goal_fields;
  unlisted.insert(unlisted.end(), {credit.goal, metric.expanded_base ? metric.expanded_base : base});
  metric.expanded_base = scope.draft.build.call("CLAUSES", unlisted);
  arguments.insert(arguments.begin(), base);
  return scope.derive({std::move(credit)}, arguments, goal.type);
}

}  // namespace

sql::ExprList base_and_fields(MetricScope& scope, const Expr* base, const Json& names, std::string_view key) {
  sql::ExprList arguments = {base};
  for (const Json& name : one_or_many(names)) {
    arguments.push_back(same_name(name.text(), "metric_time")
                            ? scope.draft.build.reference({To::MetricTime}, Type::DateTime)
                            : scope.field_named(name, key));
  }
  return arguments;
}

const Expr* read_derive(MetricScope& scope, Metric& metric, const Json& derive) {
  const std::string_view type = required(derive, "type").text();
  if (type != "filter" && type != "compose" && type != "lod") {
    throw Error("unsupported_metric", fmt::format("Steelyard can't derive a metric by `{}`.", excerpt(type)))
        .at_line(derive.line());
  }
  check_keys(derive,
             type == "filter"    ? "type base where"
             : type == "compose" ? "type expr fill"
                                 : "type expr",
             "unsupported_metric");
  scope.takes_levels = type == "lod";
  return type == "filter" ? filtered(scope, metric, derive) : composed(scope, metric, derive);
}

const Expr* read_conversion(MetricScope& scope, Metric& metric, const Expr* base, const Json& conversion) {
  const Expr* converted = (conversion.find("credit") ? credited : followed)(scope, metric, base, conversion);
  const Choices<bool> calculations = {{"rate", true}, {"count", false}};
  const bool is_rate =
      conversion["calculation"].is_null() || choice(conversion["calculation"], "calculation", calculations);
  return is_rate ? scope.draft.build.divide(converted, base) : converted;
}

const Expr* read_balance(MetricScope& scope, const Expr* base, const Json& balance) {
  check_keys(balance, "at per", "invalid_extension");
  const Choices<bool> ends = {{"closing", true}, {"opening", false}};
  const bool is_closing = choice(balance.is_object() ? required(balance, "at") : balance, "balance", ends);
  return scope.derive({Balance{is_closing}}, base_and_fields(scope, base, balance["per"], "per"), base->type);
}

const Expr* read_span(MetricScope& scope, Metric& metric, const Expr* base, const Json& settings) {
  Span span;
  if (const Json* trailing = settings.find("trailing")) {
    check_keys(*trailing, "length from", "invalid_extension");
    span.trailing = duration_of(trailing->is_object() ? required(*trailing, "length") : *trailing, "trailing");
    const Choices<bool> ends = {{"end", false}, {"last_day", true}};
    span.is_from_last_day = trailing->find("from") && choice((*trailing)["from"], "from", ends);
  }
  if (const Json* period = settings.find("to_date")) span.to_date = period_of(scope.draft.model, *period, "to_date");
  if (const Json* offset = settings.find("offset")) span.offset = duration_of(*offset, "offset");
  if (span.trailing.has_value() == span.to_date.has_value()) {
    throw Error("invalid_extension", "It needs `trailing` or `to_date`, and only one of them.")
        .at_line(settings.members().front().value.line());
  }
  return scope.derive({span, metric.fill ? metric.fill : empty_value_of(scope.draft.model, *base, scope.draft.build)},
                      {base}, base->type);
}

const Expr* read_share(MetricScope& scope, Metric& metric, const Expr* base, const Json& share) {
  if (!share.is_object() && !flag(share, "share", true)) return base;
  check_keys(share, "within", "invalid_extension");
  metric.is_relative = true;
  const Expr* total =
      scope.derive({Coarser{Coarser::Level::Within}}, base_and_fields(scope, base, share["within"], "within"));
  return scope.draft.build.divide(base, total);
}

}  // namespace steelyard
