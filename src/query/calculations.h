// What a query can compute from any metric that adds up: `revenue:share` and `revenue:running_total`.
#pragma once

#include "query/bound_query.h"

namespace steelyard {

struct NamedCalculation {
  std::string_view metric;
  /// Empty for the metric itself.
  std::string_view name;
};

NamedCalculation read_calculation(std::string_view text, const Access& access);
/// Replaces the metric at `position`. `bound` must have its groups.
void apply_calculation(std::string_view name, std::size_t position, const Model& model, sql::Builder& build,
                       BoundQuery& bound);

}  // namespace steelyard
