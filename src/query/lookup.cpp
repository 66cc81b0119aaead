#include "query/lookup.h"

#include <fmt/format.h>

#include <ranges>

#include "base/calendar.h"
#include "base/suggestions.h"
#include "base/text.h"

namespace steelyard {
namespace {

/// Longer than any dataset's name and any field's together.
constexpr std::size_t max_name_bytes = 2'048;

std::string_view after_last_dot(std::string_view name) {
  return name.substr(name.rfind('.') + 1);
}

void offer_metrics(Suggestions& suggestions, const Access& access, std::string_view written) {
  const bool is_qualified = written.contains('.');
  for (const MetricId id : ids<MetricId>(access.model.metrics.size())) {
    if (!access.sees(id)) continue;
    const Metric& metric = access.model[id];
    suggestions.offer(metric.name);
    if (metric.name.contains('.')) {
      suggestions.offer(metric.name, after_last_dot(metric.name));
    } else if (is_qualified && metric.homes.size() == 1) {
      suggestions.offer(metric.name, suggestions.qualifier(access.model[metric.homes.front()].name), metric.name);
    }
    for (const std::string_view synonym : metric.ai.synonyms) suggestions.offer(metric.name, synonym);
  }
}

/// Offers each field under the spellings that `written` could be a try at.
void offer_fields(Suggestions& suggestions, const Access& access, std::string_view written) {
  const Model& model = access.model;
  const std::string_view qualifier = written.substr(0, written.contains('.') ? written.rfind('.') : 0);
  const Suggestions::Qualifier bare;
  const auto offer = [&](FieldId id, std::string_view name, const Suggestions::Qualifier& owner) {
    if (!access.sees(id)) return;
    const Field& field = model[id];
    const Suggestions::Qualifier& as_written = qualifier.empty() ? bare : owner;
    suggestions.offer(name, as_written, field.name);
    // As in customers__region or "customer region".
    if (qualifier.empty()) suggestions.offer(name, owner, field.name);
    if (!field.label.empty()) suggestions.offer(name, as_written, field.label);
    for (const std::string_view synonym : field.ai.synonyms) suggestions.offer(name, as_written, synonym);
  };
  if (const RelationshipId* role = find(model.relationships_by_name, qualifier); role && !model[*role].fault) {
    const Suggestions::Qualifier owner = suggestions.qualifier(model[*role].name);
    for (const FieldId id : model[model[*role].to].fields) offer(id, model.name_of({id, *role}), owner);
  }
  for (const Dataset& dataset : model.datasets) {
    const Suggestions::Qualifier owner = suggestions.qualifier(dataset.name);
    for (const FieldId id : dataset.fields) offer(id, model[id].full_name, owner);
  }
  suggestions.offer(metric_time);
}

std::vector<FieldId> namesakes_of(const Access& access, std::string_view bare_name) {
  std::vector<FieldId> seen;
  if (const std::vector<FieldId>* all = find(access.model.fields_by_bare_name, bare_name)) seen = *all;
  std::erase_if(seen, [&](FieldId field) { return !access.sees(field); });
  return seen;
}

/// A result's column is named `field__month`, and callers send that back. The rehearsal finds out if the rest is right.
std::optional<std::string> with_grain_respelt(std::string_view name) {
  const std::size_t mark = name.rfind("__");
  if (mark == std::string_view::npos || !grain_named(name.substr(mark + 2))) return std::nullopt;
  return fmt::format("{}:{}", name.substr(0, mark), name.substr(mark + 2));
}

/// The right field in the wrong dataset comes first, but is no clear mend: products.name is not customers.name.
void put_namesakes_first(std::vector<std::string>& candidates, const Access& access, std::string_view name) {
  for (const FieldId field : namesakes_of(access, after_last_dot(name)) | std::views::take(3) | std::views::reverse) {
    std::erase(candidates, access.model[field].full_name);
    candidates.emplace(candidates.begin(), access.model[field].full_name);
  }
}

}  // namespace

std::optional<MetricId> find_metric(const Access& access, std::string_view name) {
  const MetricId* id = find(access.model.metrics_by_name, name);
  return id && access.sees(*id) ? std::optional(*id) : std::nullopt;
}

std::optional<FieldUse> find_field(const Access& access, std::string_view name) {
  const Model& model = access.model;
  if (name.size() > max_name_bytes) return std::nullopt;
  // A name may hold dots of its own.
  for (std::size_t dot = 0; (dot = name.find('.', dot + 1)) != std::string_view::npos;) {
    const std::optional<FieldUse> use = model.find_field(name.substr(0, dot), name.substr(dot + 1));
    if (use && access.sees(use->field)) return use;
  }
  const std::vector<FieldId> seen = namesakes_of(access, name);
  if (seen.size() < 2) return seen.empty() ? std::nullopt : std::optional(FieldUse{seen.front()});
  refuse_namesakes(model, name, seen);
}

MetricId metric_named(const Access& access, std::string_view name) {
  if (const std::optional<MetricId> id = find_metric(access, name)) {
    access.model[*id].require_usable();
    return *id;
  }
  Suggestions suggestions(name);
  offer_metrics(suggestions, access, name);
  const char* hint = namesakes_of(access, after_last_dot(name)).empty()
                         ? "Search the list of metrics. If none fits, say so: don't derive one by hand."
                         : "That is a field: group or filter by it, or find a metric that aggregates it.";
  throw suggestions.attach_to({"unknown_metric", fmt::format("No metric is named '{}'.", excerpt(name)), hint});
}

FieldUse field_named(const Access& access, std::string_view name) {
  const std::optional<FieldUse> use = find_field(access, name);
  if (!use) refuse_unknown_field(access, name, name, false);
  access.model[use->field].require_usable();
  return *use;
}

const Segment& segment_named(const Access& access, std::string_view name) {
  Suggestions suggestions(name);
  for (const Segment& segment : access.model.segments) {
    if (!access.sees(segment)) continue;
    if (same_name(segment.name, name)) {
      segment.require_usable();
      return segment;
    }
    suggestions.offer(segment.name);
    for (const std::string_view synonym : segment.ai.synonyms) suggestions.offer(segment.name, synonym);
  }
  throw suggestions.attach_to({"unknown_segment", fmt::format("No segment is named '{}'.", excerpt(name))});
}

RelationshipId relationship_named(const Access& access, std::string_view name) {
  if (const RelationshipId* id = find(access.model.relationships_by_name, name)) {
    access.model[*id].require_usable();
    return *id;
  }
  Suggestions suggestions(name);
  for (const Relationship& relationship : access.model.relationships) suggestions.offer(relationship.name);
  throw suggestions.attach_to({"invalid_query", fmt::format("No relationship is named '{}'.", excerpt(name))});
}

void refuse_unknown_field(const Access& access, std::string_view name, std::string_view written, bool or_metric) {
  Suggestions suggestions(name);
  offer_fields(suggestions, access, name);
  if (or_metric) offer_metrics(suggestions, access, name);
  Error error = suggestions.attach_to(
      {"unknown_dimension", fmt::format("No field{} is named '{}'.", or_metric ? " or metric" : "", excerpt(name)),
       "Only the model's fields can be used; list them to find one."});
  std::vector<std::string> candidates = std::move(error.candidates);
  if (auto* respelling = std::get_if<Respelling>(&error.mend)) {
    respelling->written = written;
  } else if (std::optional<std::string> bucket = with_grain_respelt(name)) {
    error.hint = "Ask for a time bucket in `group_by`, as FIELD:GRAIN.";
    error.mend = Respelling{written, std::move(*bucket)};
  } else {
    put_namesakes_first(candidates, access, name);
  }
  if (!or_metric && find_metric(access, name)) {
    error.hint = "That is a metric. Put it in `metrics`, or filter by it in `where_sql`.";
  }
  throw std::move(error).with_candidates(std::move(candidates));
}

}  // namespace steelyard
