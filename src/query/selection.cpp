#include "query/selection.h"

#include <fmt/format.h>

#include <utility>

#include "model/inspection.h"
#include "query/lookup.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

DatasetId dataset_of(const Query& query, std::string_view name, const Access& access) {
  const Model& model = access.model;
  if (!name.empty()) return dataset_named(model, name);
  std::vector<DatasetId> homes;
  for (const std::string_view metric : query.metrics) {
    for (const DatasetId home : model[metric_named(access, metric)].homes) add_once(homes, home);
  }
  if (homes.size() == 1) return homes.front();
  if (homes.empty() && !query.group_by.empty()) {
    return model[field_named(access, query.group_by.front().dimension.field).field].dataset;
  }
  std::vector<std::string> candidates;
  candidates.reserve(homes.size());
  for (const DatasetId home : homes) candidates.emplace_back(model[home].name);
  throw Error("invalid_query", "Nothing says whose records to list.", "Name one `dataset`.")
      .with_candidates(std::move(candidates));
}

/// Under what a row adds to one of the metrics; null where every row may. Also finds their time field.
const Expr* counted_by(const Texts& metrics, DatasetId dataset, std::optional<FieldId>& time_field,
                       const Access& access, sql::Builder& build) {
  sql::ExprList conditions;
  bool takes_all = false;
  for (const std::string_view name : metrics) {
    const Expr& metric = *reference_to(access.model, metric_named(access, name), build);
    for_each_part(access.model, metric, [&](const Expr& part) {
      if (part.refers_to(To::Derivation)) {
        throw Error("unsupported_metric",
                    fmt::format("'{}' is derived from other periods or levels, and has no records of its own.", name),
                    "List those of its base.");
      }
      if (!part.refers_to(To::Measure) || home_of(part) != dataset) return;
      const Expr& input = part[0][0].is("CAST") ? part[0][0][0] : part[0][0];
      takes_all |= !input.is("CASE");
      conditions.push_back(build.call("IS NOT NULL", {&input}));
    });
    for (const MeasureTime& time : times_of(access.model, metric, std::nullopt)) {
      if (time.home == dataset && !time_field) time_field = time.field;
    }
  }
  if (conditions.empty() && !metrics.empty()) {
    throw Error("invalid_query", fmt::format("The metrics read no rows of '{}'.", access.model[dataset].name),
                "Leave out `dataset`, or `metrics`.");
  }
  if (conditions.empty() || takes_all) return nullptr;
  return conditions.size() == 1 ? conditions.front() : build.call("OR", conditions);
}

}  // namespace

BoundQuery bind_selection(Query query, std::string_view dataset, const Access& access, sql::Builder& build) {
  const Model& model = access.model;
  const DatasetId grain = dataset_of(query, dataset, access);
  std::optional<FieldId> time_field;
  const Expr* is_counted = counted_by(std::exchange(query.metrics, {}), grain, time_field, access, build);
  if (query.group_by.empty()) {
    for (const FieldId field : model[grain].fields) {
      if (access.sees(field) && !model[field].fault) query.group_by.push_back({{model[field].full_name}});
    }
  }
  // Which fields are shown must not change what the range is on.
  if (query.time.dimension.empty()) query.time.dimension = metric_time;

  BoundQuery bound = bind_query(query, access, build);
  if (!bound.result_filters.empty()) {
    throw Error("unsupported_filter", "Records can't be filtered by a metric.", "Use a segment, or filter by fields.");
  }
  bound.rows_of = grain;
  bound.rows_time_field = time_field;
  bound.row_condition = is_counted;
  bound.lists_records = true;
  return bound;
}

}  // namespace steelyard
