// The metrics that look across time: offsets, cumulative metrics and conversions.
#include <algorithm>

#include "authoring/dbt/aggregates.h"
#include "authoring/dbt/metrics.h"
#include "base/counted.h"
#include "base/text.h"

namespace steelyard::dbt {
namespace {

Grain standard_grain(std::string_view granularity) {
  const std::optional<Grain> grain = grain_named(to_lower(granularity));
  if (!grain) leave_out(fmt::format("It counts in '{}', which is no grain of Steelyard's.", excerpt(granularity)));
  return *grain;
}

/// Of {count, granularity}.
Duration length_of(const Json& window) {
  return {window["count"].integer().value_or(0), standard_grain(window["granularity"].text())};
}

std::string in_words(Duration length) {
  return counted(length.count, name_of(length.unit));
}

/// A window takes a period that has no rows as 0 only for a base that is one SUM or COUNT.
Sql null_when_empty(const Sql& base) {
  return compose("{} + 0", base);
}

/// A window of dbt's ends with the row's own period, and starts after the one that lies `length` back.
Json trailing_of(Duration length, Grain stored) {
  if (length.unit < Grain::Month || stored >= Grain::Month) return in_words(length);
  return Json::object({{"length", in_words(length)}, {"from", "last_day"}});
}

Json running(const Measure& measure, const Json& fill) {
  const bool adds_up = has_word("sum count sum_boolean", measure.agg);
  if (!adds_up && !has_word("min max", measure.agg)) {
    leave_out(fmt::format("Steelyard has no {} over all earlier time. Give it a window.", measure.agg));
  }
  if (!fill.is_null() && (!adds_up || fill.integer() != 0)) {
    leave_out("It has no window, and a fill that would accumulate.");
  }
  return Json::object({{"type", "cumulative"}, {"function", adds_up ? "sum" : measure.agg}});
}

}  // namespace

const std::string& Metrics::granularity_of(const Measure& measure) const {
  const Attribute* time = project_.table(measure.table).find(measure.time);
  if (!time || time->type != "time") leave_out("Its measure has no time dimension.");
  return time->granularity;
}

const Metric& Metrics::additive_input(const Input& input) {
  const Metric& metric = project_.metric(input.metric);
  if (metric.type != "simple" || !metric.measure.non_additive.is_null()) {
    leave_out(fmt::format("Its input '{}' is not a simple metric that adds up over time.", metric.name));
  }
  return metric;
}

std::string Metrics::offset(const Input& input, const Use& use, const std::string& name) {
  Translated& owner = *open_.back();
  owner.takes_missing_as_zero = true;
  owner.is_plain = false;
  Use moved = use;
  moved.moves_in_time = true;
  if (!input.offset_to_grain.empty()) {
    const Named about{name, fmt::format("{} at the start of the {}.", input.metric, input.offset_to_grain)};
    add(described("metric", name, about), at_start_of(additive_input(input), moved, input.offset_to_grain));
    return name;
  }
  const Metric& base = project_.metric(input.metric);
  const std::string length = in_words(length_of(input.offset_window));
  Definition definition{{refer(base, moved, name + "__base")}};
  if (use.keeps_null && base.fill.is_null()) definition.expression = null_when_empty(definition.expression);
  definition.settings.set("window", Json::object({{"type", "pop"}, {"offset", length}, {"calculation", "value"}}));
  add(described("metric", name, {name, fmt::format("{}, {} earlier.", base.name, length)}), definition);
  return name;
}

/// So far in the period, of only its first day's rows.
Metrics::Definition Metrics::at_start_of(const Metric& base, const Use& use, const std::string& grain) {
  const std::string_view period = name_of(standard_grain(grain));
  const std::string& stored = granularity_of(base.measure);
  // This refuses the metric's own filters on time, and the one that is added below is meant for the rows.
  aggregated(base, use);
  Use first_day = use.with({fmt::format(
      "{{{{ TimeDimension('metric_time', '{}') }}}} = {{{{ TimeDimension('metric_time', '{}') }}}}", stored, period)});
  first_day.moves_in_time = false;
  const bool filtered_time = open_.back()->filters_time;
  Definition definition = simple(base, first_day);
  open_.back()->filters_time = filtered_time;
  if (use.keeps_null) definition.expression = null_when_empty(definition.expression);
  definition.settings.set("to_date", period).set("only_by", name_of(standard_grain(stored)));
  return definition;
}

Metrics::Definition Metrics::cumulative(const Metric& metric, const Use& use) {
  const Input& input = metric.inputs.front();
  const Metric& base = additive_input(input);
  Use widened = use.with(input.filters);
  widened.moves_in_time = true;
  Definition definition = aggregated(base, widened);
  if (use.keeps_null) definition.expression = null_when_empty(definition.expression);

  const Json& window = metric.params["window"];
  const Json& period = metric.params["grain_to_date"];
  const Json& fill = base.fill.is_null() ? metric.fill : base.fill;
  const Grain stored = standard_grain(granularity_of(base.measure));
  if (!window.is_null()) {
    definition.settings.set("trailing", trailing_of(length_of(window), stored));
  } else if (!period.is_null()) {
    definition.settings.set("to_date", name_of(standard_grain(period.text())));
  } else {
    definition.settings.set("window", running(base.measure, fill));
  }
  if (!fill.is_null()) definition.settings.set("fill_nulls_with", fill);

  // By a longer period, we have the value at its end. MetricFlow has the first, the last or the mean of the days on
  // which the window holds any row.
  if (window.is_null() && to_lower(metric.params["period_agg"].text()) == "last") return definition;
  definition.settings.set("only_by", name_of(stored));
  open_.back()->remarks.differences.push_back(
      {"metric", metric.name,
       fmt::format("It answers only by {}, since MetricFlow's `period_agg` picks another day of a longer period.",
                   name_of(stored))});
  return definition;
}

Metrics::Definition Metrics::conversion(const Metric& metric, const Use& use, const std::string& name) {
  const Metric& base = additive_input(metric.inputs[0]);
  const Metric& goal = additive_input(metric.inputs[1]);
  if (!goal.filters.empty() || !metric.inputs[1].filters.empty()) {
    leave_out("It filters its conversion events, which MetricFlow does not support.");
  }
  if (!is_any_count(base.measure) || !is_any_count(goal.measure)) leave_out("Its measures must be counts.");
  if (granularity_of(base.measure) != granularity_of(goal.measure)) leave_out("Its two times differ in granularity.");
  for (const Json& fill : {base.fill, goal.fill}) {
    if (!fill.is_null() && fill.integer() != 0) leave_out("It fills a count with another number than 0.");
  }
  Use starting = use.with(metric.inputs[0].filters);
  starting.keeps_null = false;
  Definition definition = aggregated(base, starting);

  Json settings;
  if (goal.fill.is_null()) {
    settings.set("to", refer(goal, {}, {}));
  } else {
    settings.set("to", name + "__to");
    add(described("metric", name + "__to", {name + "__to"}), aggregated(goal, {}));
  }
  const auto field_of = [&](const Metric& side, const Json& attribute) {
    const Table& table = project_.table(side.measure.table);
    const Attribute* known = table.find(to_lower(attribute.text()));
    if (known && known->type == "time") leave_out("One of its constant properties is a time.");
    return tables_.field(table, {}, to_lower(attribute.text())).text;
  };
  std::vector<std::string> own = {field_of(base, metric.params["entity"])};
  std::vector<std::string> theirs = {field_of(goal, metric.params["entity"])};
  for (const Json& property : metric.params["constant_properties"].items()) {
    own.push_back(field_of(base, property["base_property"]));
    theirs.push_back(field_of(goal, property["conversion_property"]));
  }
  settings.set("entity", own).set("to_entity", theirs).set("credit", "latest");
  if (!metric.params["window"].is_null()) settings.set("within", in_words(length_of(metric.params["window"])));
  if (to_lower(metric.params["calculation"].text()) == "conversions") settings.set("calculation", "count");
  definition.settings.set("conversion", std::move(settings));
  if (!use.keeps_null || !goal.fill.is_null()) return definition;
  add(described("metric", name + "__or_zero", {name + "__or_zero"}), definition);
  return {{fmt::format("NULLIF({}__or_zero, 0)", name)}};
}

}  // namespace steelyard::dbt
