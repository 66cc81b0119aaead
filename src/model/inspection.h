// Makes and looks into the expressions of metrics.
#pragma once

#include <vector>

#include "model/model.h"

namespace steelyard {

const sql::Expr* reference_to(const Model& model, MetricId metric, sql::Builder& build);

/// A measure is a reference whose index is its home, and whose one argument is its aggregate call.
const sql::Expr* measure(DatasetId home, const sql::Expr* call, sql::Builder& build);
inline DatasetId home_of(const sql::Expr& measure) {
  return DatasetId{measure.reference.index};
}
/// An aggregate call, and a measure, over only the rows for which `condition` holds.
const sql::Expr* aggregate_where(const sql::Expr& call, const sql::Expr* condition, sql::Builder& build);
const sql::Expr* measure_where(const sql::Expr& measure, const sql::Expr* condition, sql::Builder& build);

/// Whether an aggregate gives the same for a row counted twice.
bool ignores_duplicates(const sql::Expr& aggregate);
bool is_count(const sql::Expr& aggregate);

/// Visits `value` and all in it, through the metrics that it names, but not inside its measures.
void for_each_part(const Model& model, const sql::Expr& value, auto&& visit) {
  visit(value);
  if (value.refers_to(sql::Reference::To::Metric)) {
    for_each_part(model, *model[MetricId{value.reference.index}].expr, visit);
  }
  if (value.refers_to(sql::Reference::To::Measure)) return;
  for (const sql::Expr* below : value.arguments) for_each_part(model, *below, visit);
}

/// `value` itself, or the expression of the metric that it merely names.
const sql::Expr& definition_of(const Model& model, const sql::Expr& value);
std::vector<DatasetId> homes_of(const Model& model, const sql::Expr& value);

/// A home, and what metric_time means for some of its measures.
struct MeasureTime {
  DatasetId home;
  std::optional<FieldId> field;

  bool operator==(const MeasureTime&) const = default;
};
/// The outermost time field that is declared holds, starting with `declared`.
std::vector<MeasureTime> times_of(const Model& model, const sql::Expr& value, std::optional<FieldId> declared);

/// Whether it holds a rank or a share, whose value on one row depends on the others.
bool is_relative(const Model& model, const sql::Expr& value);

/// What a window takes `base` to be in a period with no rows: 0 for one SUM or COUNT, else its fill, else null.
const sql::Expr* empty_value_of(const Model& model, const sql::Expr& base, sql::Builder& build);

}  // namespace steelyard
