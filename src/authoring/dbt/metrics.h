// Makes metrics of dbt's, with the helpers that they need.
#pragma once

#include "authoring/dbt/filters.h"

namespace steelyard::dbt {

/// What the metrics that use one must know of it.
struct Traits {
  /// The tables of its measures.
  std::set<std::string> tables;
  /// Whether it may have a number where MetricFlow has NULL, by taking what is missing as 0.
  bool takes_missing_as_zero = false;
  bool filters_time = false;
  /// Whether it is plain arithmetic over aggregates, and NULL in MetricFlow for an entity that has no rows.
  bool is_plain = true;
};

/// One of dbt's metrics, carried over.
struct Translated : Traits {
  /// Its helpers, which another metric may have too, and last itself.
  Objects objects;
  /// The other metrics that it names.
  std::set<std::string> needs;
  Remarks remarks;
  /// Why it is left out; empty if it is not.
  std::string reason;
  bool is_open = true;
  /// How many metrics stand below it, on the longest way down.
  std::size_t depth = 0;
};

class Metrics {
 public:
  /// `refused` gives the reasons of those that are known to fail. All must outlive this.
  Metrics(const Project& project, const Tables& tables, const WarehouseSql& sql,
          const std::map<std::string, std::string>& refused)
      : project_(project), tables_(tables), sql_(sql), refused_(refused) {}

  const Translated& translate(const Metric& metric);

 private:
  /// What the metrics around one ask of it.
  struct Use {
    Filters filters;
    /// Whether what is missing must be NULL, as in MetricFlow.
    bool keeps_null = false;
    /// Whether its periods are moved or widened.
    bool moves_in_time = false;

    Use with(const Filters& more) const;
  };

  struct Definition {
    Sql expression;
    Json settings = Json::object();
  };

  static constexpr std::string_view time_filter_moves =
      "It has an offset or a window, and a filter on its time, which MetricFlow applies to the periods and not the "
      "rows.";

  const Translated& require(const Metric& metric);
  void add(ModelObject object, const Definition& definition);
  /// The name of a metric that is `metric` under `use`: its own, or that of a new helper.
  std::string refer(const Metric& metric, const Use& use, const std::string& helper_name);

  Definition define(const Metric& metric, const Use& use, const std::string& name);
  Definition aggregated(const Metric& metric, const Use& use);
  Definition simple(const Metric& metric, const Use& use);
  Definition derived(const Metric& metric, const Use& use, const std::string& name);
  Sql metric_per_entity(const Table& home, const std::string& name, const std::string& entity);

  // periods.cpp
  std::string offset(const Input& input, const Use& use, const std::string& name);
  Definition at_start_of(const Metric& base, const Use& use, const std::string& grain);
  Definition cumulative(const Metric& metric, const Use& use);
  Definition conversion(const Metric& metric, const Use& use, const std::string& name);
  const Metric& additive_input(const Input& input);
  const std::string& granularity_of(const Measure& measure) const;

  const Project& project_;
  const Tables& tables_;
  const WarehouseSql& sql_;
  const std::map<std::string, std::string>& refused_;
  std::map<std::string, Translated> translated_;
  /// The one in hand is last.
  std::vector<Translated*> open_;
};

}  // namespace steelyard::dbt
