// Binds the expressions of metrics, and finds the home of each measure.
#include <fmt/format.h>

#include "base/suggestions.h"
#include "base/text.h"
#include "model/definitions.h"
#include "model/draft.h"
#include "model/paths.h"
#include "sql/binder.h"
#include "sql/lexer.h"

namespace steelyard {
namespace {

using sql::Expr;
using sql::Reference;
using sql::Syntax;

void add_once(std::vector<DatasetId>& datasets, DatasetId dataset) {
  if (!std::ranges::contains(datasets, dataset)) datasets.push_back(dataset);
}

/// Defines one metric.
class MetricScope : public sql::Scope {
 public:
  MetricScope(Draft& draft, MetricId id, Definitions<MetricId>& metrics)
      : draft_(draft),
        model_(draft.model),
        metric_(model_[id]),
        declaration_(draft.metrics[std::to_underlying(id)]),
        metrics_(metrics),
        scope_(draft.metric_scopes[std::to_underlying(id)]),
        dataset_(scope_) {}

  void define(int depth) {
    const Json& settings = declaration_.settings;
    draft_.guard(metric_, [&] {
      if (const Json& name = settings["dataset"]; !name.is_null()) {
        dataset_ = dataset_named(model_, name.text(), name.line());
      }
    });
    draft_.guard(metric_, [&] { parsed_ = draft_.parse(required(*declaration_.node, "expression")); });
    metric_.definition = parsed_.text;
    // Such a metric's expression is only an approximation, so its faults don't matter.
    if (!parsed_.syntax || (metric_.fault && metric_.fault->code == "unsupported_metric")) return;

    draft_.guard(metric_, [&] { bind(depth); }, &parsed_);
    if (metric_.fault) return;
    draft_.guard(metric_, [&] { read_time_field(settings["time_dimension"]); });
    draft_.guard(metric_, [&] { fill_nulls(settings["fill_nulls_with"]); });
  }

  const Expr* name(const Syntax& name, const sql::Place& place) override {
    // A fault is reported and binding goes on, so that one run finds every bad name.
    const Expr* bound = nullptr;
    draft_.guard(metric_, [&] { bound = resolve(name, place); }, &parsed_);
    return bound ? bound : draft_.build.null();
  }

  const Expr* metric(const Syntax& name, const sql::Place& place) override {
    const MetricId* id = metric_named(name);
    if (!id) refuse_unknown_metric(name);
    if (place.in_aggregate) sql::refuse_expression(fmt::format("The metric `{}` is aggregated twice.", name.written));
    metrics_.require(*id, place.depth);
    const Metric& used = model_[*id];
    if (used.fault) throw InheritedFault{used.fault};
    for (const DatasetId home : used.homes) add_once(metric_.homes, home);
    return draft_.build.reference({Reference::To::Metric, std::to_underlying(*id)}, used.expr->type, used.expr);
  }

  const Expr* aggregate(const Expr* call, bool is_count_star) override {
    const MeasureId id{static_cast<std::uint32_t>(model_.measures.size())};
    model_.measures.push_back({.call = call});
    std::vector<FieldUse> uses;
    sql::for_each(*call, [&](const Expr& part) {
      if (!part.refers_to(Reference::To::Field)) return;
      const FieldUse use = FieldUse::of(part.reference);
      if (!std::ranges::contains(uses, use)) uses.push_back(use);
    });
    if (uses.empty()) {
      homeless_.push_back(id);
    } else if (!metric_.fault) {
      settle(id, is_count_star && dataset_ ? *dataset_ : home_of(*call, uses));
      for (const FieldUse& use : uses) find_path(model_, path_to(use, model_[id].home));
    }
    return draft_.build.reference({Reference::To::Measure, std::to_underlying(id)}, call->type, call);
  }

 private:
  void bind(int depth) {
    metric_.expr = sql::bind(*parsed_.syntax, *this, draft_.build, parsed_.vendor, depth);
    if (metric_.fault) return;
    const std::optional<DatasetId> rows = dataset_                    ? dataset_
                                          : metric_.homes.size() == 1 ? metric_.homes.front()
                                                                      : only_dataset();
    for (const MeasureId measure : homeless_) {
      if (!rows) {
        throw Error("count_star_needs_dataset", "Nothing says which dataset's rows are counted.",
                    "Count a key, as in COUNT(orders.order_id), or list the metric under its dataset's `metrics`.");
      }
      settle(measure, *rows);
    }
    if (metric_.homes.empty()) sql::refuse_expression("It aggregates nothing.", "Use SUM, COUNT or another aggregate.");
  }

  void settle(MeasureId measure, DatasetId home) {
    model_[measure].home = home;
    add_once(metric_.homes, home);
  }

  PathRequest path_to(const FieldUse& use, DatasetId from) const {
    return {.from = from, .to = model_[use.field].dataset, .role = use.role, .up_only = true};
  }

  /// The one dataset, of those read, that reaches all the others by up steps.
  DatasetId home_of(const Expr& call, const std::vector<FieldUse>& uses) const {
    std::vector<DatasetId> read;
    for (const FieldUse& use : uses) {
      if (!use.role) add_once(read, model_[use.field].dataset);
    }
    // A field in a role is met once for each row that points to it, which only some aggregates don't mind.
    if (const auto role = uses.front().role; role && read.empty() && ignores_duplicates(call)) {
      read.push_back(model_[*role].from);
    }
    if (read.size() == 1) return read.front();

    std::vector<DatasetId> homes;
    for (const DatasetId candidate : read) {
      const auto is_reached = [&](const FieldUse& use) { return !best_paths(model_, path_to(use, candidate)).empty(); };
      if (std::ranges::all_of(uses, is_reached)) homes.push_back(candidate);
    }
    if (homes.size() == 1) return homes.front();
    if (dataset_ && (read.empty() || std::ranges::contains(homes, *dataset_))) return *dataset_;
    std::vector<std::string> names;
    names.reserve(uses.size());
    for (const FieldUse& use : uses) names.push_back(model_.name_of(use));
    throw Error(
        "no_join_path",
        fmt::format("One aggregate reads {}, and no one dataset of those reaches the rest by many-to-one steps.",
                    join(names, ", ")),
        "Aggregate each dataset in a call of its own, or add the missing relationship.");
  }

  const Expr* resolve(const Syntax& name, const sql::Place& place) {
    if (!place.in_aggregate && metric_named(name)) return metric(name, place);
    if (place.in_aggregate || place.in_window) return draft_.reference(field_named(name));
    if (!place.in_native.empty()) {
      throw Error("unsupported_metric",
                  fmt::format("{} is not an aggregate that the language defines.", place.in_native));
    }
    if (name.qualifier.empty() ? !find(model_.fields_by_bare_name, name.text)
                               : !model_.find_field(name.qualifier, name.text)) {
      refuse_unknown_metric(name);
    }
    sql::refuse_expression(fmt::format("The field `{}` stands outside any aggregate.", name.written),
                           fmt::format("Write SUM({}), or use another aggregate.", name.written));
  }

  const MetricId* metric_named(const Syntax& name) const {
    const std::string_view qualifier = !name.qualifier.empty() ? name.qualifier : scope_ ? model_[*scope_].name : "";
    const MetricId* scoped =
        qualifier.empty() ? nullptr : find(model_.metrics_by_name, fmt::format("{}.{}", qualifier, name.text));
    return scoped || !name.qualifier.empty() ? scoped : find(model_.metrics_by_name, name.text);
  }

  [[noreturn]] void refuse_unknown_metric(const Syntax& name) const {
    Suggestions suggestions(name.written);
    for (const Metric& other : model_.metrics) {
      if (&other != &metric_) suggestions.offer(other.name);
    }
    throw suggestions.attach_to({"unknown_metric", fmt::format("No metric is named '{}'.", excerpt(name.written))});
  }

  FieldUse field_named(const Syntax& name) {
    if (name.qualifier.empty()) return {bare_field(name)};
    if (const std::optional<FieldUse> use = model_.find_field(name.qualifier, name.text)) return *use;
    if (const RelationshipId* role = find(model_.relationships_by_name, name.qualifier);
        role && !find(model_.datasets_by_name, name.qualifier)) {
      return {column(model_[*role].to, name), *role};
    }
    if (scope_ && same_name(name.qualifier, "source")) return {draft_.column(*scope_, name.identifier())};
    return {column(dataset_named(model_, name.qualifier, 0), name)};
  }

  FieldId bare_field(const Syntax& name) {
    if (const FieldId* own = dataset_ ? find(model_[*dataset_].fields_by_name, name.text) : nullptr) return *own;
    std::vector<FieldId> fields;
    if (const auto* namesakes = find(model_.fields_by_bare_name, name.text)) fields = *namesakes;
    // A scoped metric is about its own rows, and a field that they can't reach is not what it names.
    std::erase_if(fields,
                  [&](FieldId field) { return scope_ && best_paths(model_, path_to({field}, *scope_)).empty(); });
    if (fields.size() == 1) return fields.front();
    if (fields.size() > 1) {
      std::vector<std::string> candidates;
      candidates.reserve(fields.size());
      for (const FieldId field : fields) candidates.emplace_back(model_[field].full_name);
      throw Error("ambiguous_dimension", fmt::format("Several datasets have a field named '{}'.", name.text))
          .with_candidates(std::move(candidates));
    }
    if (const std::optional<DatasetId> owner = dataset_ ? dataset_ : only_dataset()) return column(*owner, name);

    Suggestions suggestions(name.text);
    for (const Field& field : model_.fields) suggestions.offer(field.full_name, field.name);
    throw suggestions.attach_to({"unknown_dimension", fmt::format("No field is named '{}'.", excerpt(name.text)),
                                 "For a column that has no field, write dataset.column."});
  }

  FieldId column(DatasetId dataset, const Syntax& name) {
    Suggestions suggestions(name.text);
    for (const FieldId field : model_[dataset].fields) suggestions.offer(model_[field].name);
    if (suggestions.clear_favourite()) {
      const std::string message = fmt::format("`{}` is no field, so it is read as a physical column.", name.written);
      draft_.warn(metric_, suggestions.attach_to({"undeclared_column", message}).at_line(parsed_.line));
    }
    return draft_.column(dataset, name.identifier());
  }

  std::optional<DatasetId> only_dataset() const {
    return model_.datasets.size() == 1 ? std::optional(DatasetId{0}) : std::nullopt;
  }

  void read_time_field(const Json& setting) {
    if (setting.is_null()) return;
    const std::string_view name = draft_.text(setting, "time_dimension");
    std::vector<FieldId> fields;
    if (const std::size_t dot = name.rfind('.'); dot != std::string_view::npos) {
      const std::optional<FieldUse> use = model_.find_field(name.substr(0, dot), name.substr(dot + 1));
      if (use && !use->role) fields = {use->field};
    } else if (const auto* namesakes = find(model_.fields_by_bare_name, name)) {
      fields = *namesakes;
      const auto is_at_home = [&](FieldId field) {
        return std::ranges::contains(metric_.homes, model_[field].dataset);
      };
      if (std::ranges::any_of(fields, is_at_home)) std::erase_if(fields, std::not_fn(is_at_home));
    }
    if (fields.size() != 1) {
      Suggestions suggestions(name);
      for (const Field& field : model_.fields) {
        if (field.is_time) suggestions.offer(field.full_name, name.contains('.') ? field.full_name : field.name);
      }
      throw suggestions
          .attach_to({fields.empty() ? "unknown_dimension" : "ambiguous_dimension",
                      fmt::format("`time_dimension` must name one field, and '{}' does not.", excerpt(name))})
          .at_line(setting.line());
    }
    metric_.time_field = fields.front();
    model_[fields.front()].is_time = true;
  }

  void fill_nulls(const Json& value) {
    if (value.is_null()) return;
    if (!value.is_number()) refuse_kind(value, "`fill_nulls_with`", "a number");
    metric_.expr = draft_.build.call("COALESCE", {metric_.expr, draft_.build.number(draft_.build.keep(value.text()))});
  }

  Draft& draft_;
  Model& model_;
  Metric& metric_;
  const Declaration& declaration_;
  Definitions<MetricId>& metrics_;
  std::optional<DatasetId> scope_;
  /// The one that it declares, else the one that it is scoped to.
  std::optional<DatasetId> dataset_;
  Parsed parsed_;
  /// Measures that read no field, such as COUNT(*).
  std::vector<MeasureId> homeless_;
};

}  // namespace

void define_metrics(Draft& draft) {
  Definitions<MetricId> definitions(draft.model, draft.metrics.size(),
                                    [&](MetricId id, int depth) { MetricScope(draft, id, definitions).define(depth); });
  definitions.require_all();
}

}  // namespace steelyard
