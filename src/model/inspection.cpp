#include "model/inspection.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

void find_times(const Model& model, const Expr& value, std::optional<FieldId> declared,
                std::vector<MeasureTime>& times) {
  if (value.refers_to(To::Measure)) {
    add_once(times, {home_of(value), declared ? declared : model[home_of(value)].time_field});
  } else if (value.refers_to(To::Metric)) {
    const Metric& metric = model[MetricId{value.reference.index}];
    find_times(model, *metric.expr, declared ? declared : metric.time_field, times);
  } else {
    for (const Expr* below : value.arguments) find_times(model, *below, declared, times);
  }
}

}  // namespace

const Expr* reference_to(const Model& model, MetricId metric, sql::Builder& build) {
  return build.reference({To::Metric, std::to_underlying(metric)}, model[metric].expr->type, model[metric].expr);
}

const Expr* measure(DatasetId home, const Expr* call, sql::Builder& build) {
  return build.reference({To::Measure, std::to_underlying(home)}, call->type, sql::Exprs(&call, 1));
}

const Expr* aggregate_where(const Expr& call, const Expr* condition, sql::Builder& build) {
  sql::ExprList arguments(call.arguments.begin(), call.arguments.end());
  arguments[0] = build.when(condition, call[0].kind == Expr::Kind::Keyword ? build.number("1") : arguments[0]);
  return build.rebuild(call, arguments);
}

const Expr* measure_where(const Expr& measure, const Expr* condition, sql::Builder& build) {
  return steelyard::measure(home_of(measure), aggregate_where(measure[0], condition, build), build);
}

bool ignores_duplicates(const Expr& aggregate) {
  return aggregate.distinct || aggregate.is("MIN") || aggregate.is("MAX") || aggregate.is("APPROX_COUNT_DISTINCT");
}

bool is_count(const Expr& aggregate) {
  return aggregate.is("COUNT") || aggregate.is("APPROX_COUNT_DISTINCT");
}

const Expr& definition_of(const Model& model, const Expr& value) {
  const Expr* definition = &value;
  while (definition->refers_to(To::Metric)) definition = model[MetricId{definition->reference.index}].expr;
  return *definition;
}

std::vector<DatasetId> homes_of(const Model& model, const Expr& value) {
  std::vector<DatasetId> homes;
  for_each_part(model, value, [&](const Expr& part) {
    if (part.refers_to(To::Measure)) add_once(homes, home_of(part));
  });
  return homes;
}

std::vector<MeasureTime> times_of(const Model& model, const Expr& value, std::optional<FieldId> declared) {
  std::vector<MeasureTime> times;
  find_times(model, value, declared, times);
  return times;
}

bool is_relative(const Model& model, const Expr& value) {
  return value.has_window || sql::any_of(value, [&](const Expr& part) {
           return part.refers_to(To::Metric) && model[MetricId{part.reference.index}].is_relative;
         });
}

const Expr* empty_value_of(const Model& model, const Expr& base, sql::Builder& build) {
  if (base.refers_to(To::Metric)) {
    const Metric& metric = model[MetricId{base.reference.index}];
    return metric.fill ? metric.fill : empty_value_of(model, *metric.expr, build);
  }
  return base.refers_to(To::Measure) && (base[0].is("SUM") || is_count(base[0])) ? build.number("0") : nullptr;
}

}  // namespace steelyard
