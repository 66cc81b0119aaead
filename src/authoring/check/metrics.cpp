// Computes each metric and each segment once.
#include <fmt/format.h>

#include <map>

#include "authoring/check/trial.h"
#include "authoring/simplest_query.h"
#include "model/inspection.h"

namespace steelyard::check {
namespace {

constexpr std::size_t max_metrics_at_once = 40;

struct Grouped {
  const Metric* metric;
  Json query;
};

bool is_worth_trying(const Trial& trial, const Metric& metric) {
  bool is_sound = !metric.fault;
  if (is_sound) {
    for_each_part(trial.model, *metric.expr, [&](const sql::Expr& part) { is_sound &= trial.reads_sound_parts(part); });
  }
  return is_sound;
}

void try_together(Trial& trial, std::span<const Metric* const> metrics) {
  Json names;
  for (const Metric* metric : metrics) names.push(metric->name);
  trial.ask(Json::object({{"metrics", std::move(names)}}));
}

void try_segment(Trial& trial, const Segment& segment) {
  const std::vector<FieldId>& fields = trial.model[segment.dataset].fields;
  const auto field = std::ranges::find_if(fields, [&](FieldId id) { return trial.is_sound(trial.model[id]); });
  if (field == fields.end()) return;
  trial.begin(fmt::format("the segment {}", segment.name), "segments");
  trial.ask(Json::object(
      {{"group_by", Json::array({trial.model[*field].full_name})}, {"segments", Json::array({segment.name})}}));
}

}  // namespace

void try_metrics(Trial& trial) {
  // Those that need no groups, and read the same datasets, share a scan.
  std::map<std::vector<DatasetId>, std::vector<const Metric*>> plain;
  std::vector<Grouped> grouped;
  for (const Metric& metric : trial.model.metrics) {
    if (!is_worth_trying(trial, metric)) continue;
    trial.begin("the metrics", "metrics");
    trial.attempt(metric, [&] {
      Json query = simplest_query(*trial.snapshot.model, metric.name, trial.dialect);
      if (query.find("group_by")) {
        grouped.emplace_back(&metric, std::move(query));
      } else {
        plain[metric.homes].push_back(&metric);
      }
    });
  }
  for (const auto& [homes, metrics] : plain) {
    for (std::size_t first = 0; first < metrics.size(); first += max_metrics_at_once) {
      trial.begin(fmt::format("the metric {}", metrics[first]->name));
      bisect<const Metric*>(
          std::span(metrics).subspan(first, std::min(max_metrics_at_once, metrics.size() - first)),
          [&](auto some) { try_together(trial, some); },
          [&](const Metric* metric, const Error& error) { trial.fail(*metric, error); });
    }
  }
  for (const Grouped& one : grouped) {
    trial.begin(fmt::format("the metric {}", one.metric->name));
    if (is_worth_trying(trial, *one.metric)) trial.attempt(*one.metric, [&] { trial.ask(one.query); });
  }
  for (const Segment& segment : trial.model.segments) {
    if (segment.fault || !trial.is_sound(trial.model[segment.dataset])) continue;
    trial.attempt(segment, [&] { try_segment(trial, segment); });
  }
}

}  // namespace steelyard::check
