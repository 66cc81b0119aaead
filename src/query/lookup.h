// Finds what a caller's names mean, among the things that the caller may see.
#pragma once

#include <optional>
#include <string_view>

#include "policy/access.h"

namespace steelyard {

inline constexpr std::string_view metric_time = "metric_time";

std::optional<MetricId> find_metric(const Access& access, std::string_view name);
/// `name` is `dataset.field`, `relationship.field` or a bare name. Refuses an ambiguous one.
std::optional<FieldUse> find_field(const Access& access, std::string_view name);

// These refuse an unknown name, with candidates, and a part of the model that can't be used.

MetricId metric_named(const Access& access, std::string_view name);
FieldUse field_named(const Access& access, std::string_view name);
const Segment& segment_named(const Access& access, std::string_view name);
RelationshipId relationship_named(const Access& access, std::string_view name);

/// `written` is the text in the call that says `name`. With `or_metric`, a metric would have done too.
[[noreturn]] void refuse_unknown_field(const Access& access, std::string_view name, std::string_view written,
                                       bool or_metric);

}  // namespace steelyard
