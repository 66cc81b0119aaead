#include "authoring/dbt/metrics.h"

#include <algorithm>

#include "authoring/dbt/aggregates.h"
#include "base/text.h"

namespace steelyard::dbt {
namespace {

constexpr std::size_t max_metric_depth = 50;
constexpr std::size_t max_helpers = 200;

/// MetricFlow picks the last rows among those that pass the filters, and we filter the last rows. That is the same only
/// for a filter that keeps or drops an account whole.
Json balance_of(const Measure& measure, const Condition& condition, const std::vector<std::string>& accounts) {
  const Json& dimension = measure.non_additive;
  if (to_lower(dimension["name"].text()) != measure.time) {
    leave_out("Its non-additive dimension is not the time that it goes by.");
  }
  if (!std::ranges::all_of(condition.entities,
                           [&](const std::string& one) { return std::ranges::contains(accounts, one); })) {
    leave_out(
        "It is non-additive and has a filter, which MetricFlow applies before it picks the rows, and Steelyard after.");
  }
  const std::string choice = dimension["window_choice"].is_null() ? "min" : to_lower(dimension["window_choice"].text());
  if (choice != "min" && choice != "max") leave_out(fmt::format("The window_choice '{}' is unknown.", excerpt(choice)));
  Json per;
  for (const std::string& account : accounts) per.push(measure.table + '.' + account);
  return Json::object({{"at", choice == "max" ? "closing" : "opening"}}).set_unless_blank("per", std::move(per));
}

}  // namespace

Metrics::Use Metrics::Use::with(const Filters& more) const {
  Use narrower = *this;
  narrower.filters.insert_range(narrower.filters.begin(), more);
  return narrower;
}

const Translated& Metrics::translate(const Metric& metric) {
  const auto [entry, is_new] = translated_.try_emplace(metric.name);
  Translated& translated = entry->second;
  if (!is_new) return translated;
  open_.push_back(&translated);
  try {
    if (const auto known = refused_.find(metric.name); known != refused_.end()) leave_out(known->second);
    add(described("metric", metric.name, metric), define(metric, {}, metric.name));
  } catch (const Error& error) {
    translated.reason = error.message;
  }
  translated.is_open = false;
  open_.pop_back();
  return translated;
}

const Translated& Metrics::require(const Metric& metric) {
  const auto limit = [](std::size_t depth) {
    if (depth > max_metric_depth) leave_out(fmt::format("It is over {} metrics deep.", max_metric_depth));
  };
  limit(open_.size());
  const Translated& used = translate(metric);
  if (used.is_open) leave_out("It is defined through itself.");
  if (!used.reason.empty()) {
    leave_out(metric.is_private ? used.reason : fmt::format("It uses '{}', which is left out.", metric.name));
  }
  // One that was translated earlier is not opened again, but a filter has it defined anew all the way down.
  Translated& owner = *open_.back();
  owner.depth = std::max(owner.depth, used.depth + 1);
  limit(owner.depth);
  return used;
}

void Metrics::add(ModelObject object, const Definition& definition) {
  Translated& owner = *open_.back();
  if (owner.objects.size() > max_helpers) leave_out(fmt::format("It would need over {} helper metrics.", max_helpers));
  object.definition.set("expression", sql_.expression(definition.expression));
  object.settings = definition.settings;
  owner.remarks.note_division(object, definition.expression);
  owner.objects.push_back(std::move(object));
}

std::string Metrics::refer(const Metric& metric, const Use& use, const std::string& helper_name) {
  const Translated& used = require(metric);
  if (!use.filters.empty() || (use.keeps_null && used.takes_missing_as_zero)) {
    const Named about{helper_name, fmt::format("{}, as an input of another metric.", metric.name)};
    add(described("metric", helper_name, about), define(metric, use, helper_name));
    return helper_name;
  }
  if (use.moves_in_time && used.filters_time) leave_out(std::string(time_filter_moves));
  open_.back()->needs.insert(metric.name);
  return metric.name;
}

Metrics::Definition Metrics::define(const Metric& metric, const Use& use, const std::string& name) {
  Translated& owner = *open_.back();
  for (const Input& input : metric.inputs) {
    const Translated& used = require(project_.metric(input.metric));
    owner.tables.insert_range(used.tables);
    owner.takes_missing_as_zero |= used.takes_missing_as_zero;
    owner.filters_time |= used.filters_time;
    owner.is_plain &= used.is_plain && metric.type == "derived";
  }
  if (metric.type == "simple") return simple(metric, use);
  if (metric.type == "derived") return derived(metric, use.with(metric.filters), name);
  owner.takes_missing_as_zero = true;
  if (metric.type == "cumulative") return cumulative(metric, use.with(metric.filters));
  if (metric.type == "conversion") return conversion(metric, use.with(metric.filters), name);
  leave_out(fmt::format("The type '{}' is unknown.", excerpt(metric.type)));
}

Metrics::Definition Metrics::aggregated(const Metric& metric, const Use& use) {
  const Measure& measure = metric.measure;
  const Table& table = project_.table(measure.table);
  Translated& owner = *open_.back();
  const auto per_entity = [&](const std::string& name, const std::string& entity) {
    return metric_per_entity(table, name, entity);
  };
  Condition condition = condition_of(use.with(metric.filters).filters, {project_, tables_, sql_, measure, per_entity});
  if (use.moves_in_time && condition.reads_time) leave_out(std::string(time_filter_moves));
  owner.filters_time |= condition.reads_time;

  Definition definition;
  if (!measure.non_additive.is_null()) {
    std::vector<std::string> accounts;
    for (const Json& account : measure.non_additive["window_groupings"].items()) {
      accounts.push_back(to_lower(account.text()));
    }
    definition.settings.set("balance", balance_of(measure, condition, accounts));
    // MetricFlow's join to the last rows loses those that have no account.
    for (const std::string& account : accounts) {
      const Sql has_one = compose("{} IS NOT NULL", tables_.field(table, {}, account));
      condition.sql = condition.sql.text.empty() ? has_one : compose("({}) AND {}", condition.sql, has_one);
    }
  }

  bool reads_a_column = false;
  const Sql argument = sql_.read(measure.expr, [&](const sql::Syntax& name) {
    reads_a_column = true;
    return Tables::column(table, name, owner.objects);
  });
  // It would be taken to aggregate the rows of whichever table the filter reads.
  if (!reads_a_column && !counts_rows(measure) && !condition.sql.text.empty()) {
    leave_out("It has a filter, and aggregates a constant other than 1.");
  }
  definition.expression = aggregate_of(measure, argument, condition.sql);
  // A count that is never NULL could not be filled with anything but 0.
  const bool keeps_null = metric.fill.is_null() ? use.keeps_null : metric.fill.integer() != 0;
  if (keeps_null && counts_rows(measure)) {
    definition.expression = compose("NULLIF({}, 0)", definition.expression);
  } else if (keeps_null && is_any_count(measure)) {
    const Sql rows = aggregate_of({.agg = "count", .expr = "1"}, {}, condition.sql);
    definition.expression = compose("CASE WHEN {} > 0 THEN {} END", rows, definition.expression);
  }
  if (!reads_a_column || definition.expression.text.contains("COUNT(*)")) {
    definition.settings.set("dataset", table.name);
  }
  if (!measure.time.empty()) {
    const Sql time = tables_.field(table, {}, measure.time);
    if (measure.time != table.default_time) definition.settings.set("time_dimension", time.text);
  }
  return definition;
}

Metrics::Definition Metrics::simple(const Metric& metric, const Use& use) {
  Translated& owner = *open_.back();
  Definition definition = aggregated(metric, use);
  if (!metric.fill.is_null()) definition.settings.set("fill_nulls_with", metric.fill);
  owner.tables.insert(metric.measure.table);
  owner.takes_missing_as_zero |= is_any_count(metric.measure) && metric.fill.is_null();
  owner.is_plain &= metric.fill.is_null() && metric.measure.non_additive.is_null();
  return definition;
}

Metrics::Definition Metrics::derived(const Metric& metric, const Use& use, const std::string& name) {
  const auto input_named = [&](std::string_view alias) {
    return std::ranges::find(metric.inputs, to_lower(alias), &Input::alias);
  };
  const bool tells_null = tells_null_from_zero(metric.expr, [&](std::string_view alias) {
    const auto input = input_named(alias);
    return input != metric.inputs.end() && project_.metric(input->metric).type == "simple";
  });
  open_.back()->is_plain &= !tells_null_from_zero(metric.expr, [](std::string_view) { return false; });

  std::map<std::string, std::string> names;
  for (const Input& input : metric.inputs) {
    Use own = use.with(input.filters);
    own.keeps_null |= tells_null;
    const std::string helper = fmt::format("{}__{}", name, input.alias);
    const bool is_offset = !input.offset_window.is_null() || !input.offset_to_grain.empty();
    if (names.contains(input.alias)) leave_out(fmt::format("Two of its inputs are called '{}'.", excerpt(input.alias)));
    names[input.alias] = is_offset ? offset(input, own, helper) : refer(project_.metric(input.metric), own, helper);
  }
  Sql expression = sql_.read(metric.expr, [&](const sql::Syntax& alias) {
    if (input_named(alias.text) == metric.inputs.end()) {
      leave_out(fmt::format("`{}` is none of its inputs.", excerpt(alias.written)));
    }
    return Sql{names[to_lower(alias.text)]};
  });
  // MetricFlow divides a ratio as doubles too.
  expression.may_divide_integers &= !metric.is_ratio;
  return {std::move(expression)};
}

Sql Metrics::metric_per_entity(const Table& home, const std::string& name, const std::string& entity) {
  const Metric& metric = project_.metric(name);
  const Translated& used = require(metric);
  if (!used.is_plain || used.tables.size() != 1) {
    leave_out(fmt::format("Its filter uses '{}', which is not plain arithmetic over one table's rows.", name));
  }
  const Table& other = project_.table(*used.tables.begin());
  const auto join_between = [&](const Table& from, const Table& to) {
    const auto found = std::ranges::find_if(tables_.joins(), [&](const Join* join) {
      return join->from == from.name && join->to == to.name && join->on == std::vector{entity} && join->at.empty();
    });
    return found == tables_.joins().end() ? Joins() : Joins{*found};
  };
  // The value is a field of the table that the entity identifies, which must be one of the two.
  const Joins down = join_between(other, home);
  const Joins up = down.empty() ? join_between(home, other) : Joins();
  const Table& holder = up.empty() ? home : other;
  const Sql key = tables_.field(holder, {}, entity);
  if ((&other != &home && down.empty() && up.empty()) ||
      (!down.empty() && tables_.field(other, down, entity).text != key.text)) {
    leave_out(fmt::format("Its filter takes '{}' for each '{}', and no one join on that links the two tables.", name,
                          entity));
  }
  // What the inner metric is like says nothing of the one that it filters.
  Translated& owner = *open_.back();
  Traits& traits = owner;
  const Traits own_traits = traits;
  const std::string value = refer(metric, {.keeps_null = true}, name + "__or_null");
  traits = own_traits;

  const std::string field = fmt::format("{}__per_{}", name, entity);
  ModelObject& helper = owner.objects.emplace_back("field", holder.name + '.' + field);
  helper.settings.set("lod", Json::object({{"expr", fmt::format("fixed({}, {})", value, key.text)}}));
  const std::string joined = up.empty() ? key.text : tables_.field(home, up, entity).text;
  const Sql spelled{joined.substr(0, joined.find('.') + 1) + field};
  return holder.find(entity)->is_key() ? spelled : compose("CASE WHEN {} IS NOT NULL THEN {} END", key, spelled);
}

}  // namespace steelyard::dbt
