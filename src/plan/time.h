// Time fields: their zones, buckets and ranges.
#pragma once

#include "model/inspection.h"
#include "plan/plan.h"

namespace steelyard {

/// A field at its node in a scan.
struct PlacedField {
  JoinTree* joins;
  JoinTree::NodeId node;
  FieldId field;

  const sql::Expr* value() const { return joins->value(node, field); }
};

bool uses_metric_time(const BoundQuery& query);
/// What metric_time means for a measure of `home` whose metric declares `declared`.
FieldId time_field_of(DatasetId home, std::optional<FieldId> declared, const Context& context);
/// Whether two references, each to a field or to metric_time, are the same for all of those measures.
bool is_same_time(const sql::Expr& a, const sql::Expr& b, std::span<const MeasureTime> times);

/// The field's value; for a time that has a zone, its reading in the question's.
const sql::Expr* local_value(const PlacedField& field, const Context& context);

// These two refuse what is finer than the field is stored.

const sql::Expr* bucket(const PlacedField& time, Period period, const Context& context);
/// Comparisons of the bare column, so that indexes and partitions prune.
sql::ExprList bounds(const PlacedField& time, std::optional<Moment> start, std::optional<Moment> end,
                     const Context& context);

/// States what was chosen for the caller's question, and which of its periods would be partial.
void note_time(const Context& context);
/// " from ... through ...", in days that are included, since an excluded end is what readers get wrong.
std::string describe_range(std::optional<Moment> start, std::optional<Moment> end);

/// Of a call of BUCKET, which is how a filter names a grain.
Period period_of_bucket(const sql::Expr& call, const Calendar& calendar);

}  // namespace steelyard
