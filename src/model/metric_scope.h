// What names and aggregates mean in a metric. Private to this stage.
#pragma once

#include "model/definitions.h"
#include "model/draft.h"
#include "model/paths.h"
#include "sql/binder.h"

namespace steelyard {

class MetricScope : public sql::Scope {
 public:
  /// Faults go to `owner`. `metrics` is null once all metrics are defined.
  MetricScope(Draft& draft, Element& owner, Definitions<MetricId>* metrics, int depth)
      : draft(draft), owner_(owner), metrics_(metrics), depth_(depth) {}

  /// Arithmetic over aggregates and metrics, in which every measure has its home.
  const sql::Expr* bind_value(const Parsed& parsed);
  /// A condition on rows, as it would stand inside an aggregate.
  const sql::Expr* bind_condition(const Parsed& parsed);

  // References to what a setting names.
  const sql::Expr* metric_named(const Json& name, std::string_view key);
  const sql::Expr* field_named(const Json& name, std::string_view key);

  /// `derivation` of `arguments`, the first of which is its base.
  const sql::Expr* derive(Derivation derivation, const sql::ExprList& arguments, Type type = Type::Unknown);
  /// Refuses a field of `expr` that `home` does not reach by one path of up steps.
  void require_reach(DatasetId home, const sql::Expr& expr) const;

  const sql::Expr* name(const sql::Syntax& name, const sql::Place& place) override;
  const sql::Expr* metric(const sql::Syntax& name, const sql::Place& place) override;
  const sql::Expr* parameter(const sql::Syntax& parameter) override;
  const sql::Expr* own_function(const sql::Syntax& call, const sql::Place& place) override;
  const sql::Expr* aggregate(const sql::Expr* call, bool is_count_star) override;

  Draft& draft;
  /// The dataset that the metric is listed under.
  std::optional<DatasetId> scope;
  /// The one that it declares, else `scope`.
  std::optional<DatasetId> dataset;
  /// Whether include, exclude and fixed can be called.
  bool takes_levels = false;
  /// Whether a field may stand outside an aggregate, as in a segment.
  bool takes_fields = false;

 private:
  const sql::Expr* bind(const Parsed& parsed);
  const sql::Expr* resolve(const sql::Syntax& name, const sql::Place& place);
  const sql::Expr* level(const sql::Syntax& call, const sql::Syntax* aggregate, const sql::Place& place);
  DatasetId choose_home(const sql::Expr& call, const std::vector<FieldUse>& uses) const;
  const MetricId* find_metric(const sql::Syntax& name) const;
  [[noreturn]] void refuse_unknown_metric(const sql::Syntax& name) const;
  FieldUse field(const sql::Syntax& name);
  FieldId bare_field(const sql::Syntax& name);
  FieldId column(DatasetId owner, const sql::Syntax& name);
  std::optional<DatasetId> only_dataset() const;
  PathRequest path_to(const FieldUse& use, DatasetId from) const;
  sql::Syntax name_in(const Json& setting, std::string_view key);

  Model& model_ = draft.model;
  Element& owner_;
  Definitions<MetricId>* metrics_;
  int depth_;
  Parsed parsed_;
  bool is_in_condition_ = false;
};

}  // namespace steelyard
