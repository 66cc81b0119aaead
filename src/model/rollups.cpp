// Reads the model's rollups, and works out the columns of each.
#include <fmt/format.h>

#include <unordered_set>

#include "base/arguments.h"
#include "base/text.h"
#include "model/inspection.h"
#include "model/metric_scope.h"
#include "model/partials.h"

namespace steelyard {
namespace {

class RollupReader {
 public:
  RollupReader(Draft& draft, Rollup& rollup, const Json& node)
      : draft_(draft), model_(draft.model), rollup_(rollup), node_(node), scope_(draft, rollup, nullptr, 0) {}

  void read() {
    check_keys(node_, "name description source metrics group_by check", "invalid_extension");
    read_source(required(node_, "source"));
    if (const Json* check = node_.find("check")) {
      using enum Rollup::Check;
      rollup_.check =
          choice<Rollup::Check>(*check, "check", {{"contents", Contents}, {"row_count", RowCount}, {"none", None}});
    }
    const std::span<const Json> metrics = one_or_many(required(node_, "metrics"));
    const std::vector<DatasetId> homes = homes_of(model_, *scope_.metric_named(metrics.front(), "metrics"));
    if (homes.empty()) refuse("Its first metric aggregates no rows.", metrics.front());
    scope_.dataset = rollup_.home = homes.front();
    require_fixed_rows(rollup_.home, metrics.front());
    add_partial(draft_.build.call("COUNT", {draft_.build.keyword("*")}), "row_count", node_);
    for (const Json& field : one_or_many(node_["group_by"])) read_dimension(field);
    for (const Json& metric : metrics) read_metric(metric);
  }

 private:
  [[noreturn]] static void refuse(std::string message, const Json& place, std::string hint = {}) {
    throw Error("invalid_extension", std::move(message), std::move(hint)).at_line(place.line());
  }

  void read_source(const Json& source) {
    rollup_.source = sql::parse_source(draft_.text(source, "source"), model_.arena);
    if (rollup_.source.name.empty()) refuse_setting(source, "source", "the name of a table");
    for (const sql::Identifier& part : rollup_.source.name) model_.names_in_sources.insert(part.text);
  }

  void read_dimension(const Json& written) {
    const auto [field_name, period] = split_period(draft_.text(written, "group_by"));
    const sql::Expr* source = scope_.field_named(Json(field_name), "group_by");
    require_fixed(*source, rollup_.home, written);
    const FieldUse use = FieldUse::of(source->reference);
    const Field& field = model_[use.field];
    if (period && !field.is_time) refuse(fmt::format("'{}' is not a time field.", field.full_name), written);
    const std::string_view owner = use.role ? model_[*use.role].name : model_[field.dataset].name;
    const std::string name =
        fmt::format("{}__{}{}{}", owner, field.name, period ? "__" : "", period ? period->name() : "");
    rollup_.dimensions.push_back(
        {source, period.transform([&](Period one) { return model_.calendar.draw(one); }), claim(name, written)});
  }

  void read_metric(const Json& written) {
    const sql::Expr& reference = *scope_.metric_named(written, "metrics");
    const Metric& metric = model_[MetricId{reference.reference.index}];
    const bool is_one_column = metric.expr->refers_to(sql::Reference::To::Measure) && !(*metric.expr)[0].is("AVG");
    int count = 0;
    const auto store = [&](const sql::Expr* partial) {
      ++count;
      add_partial(partial, is_one_column ? std::string(metric.name) : fmt::format("{}__{}", metric.name, count),
                  written);
      return partial;
    };
    for_each_part(model_, reference, [&](const sql::Expr& part) {
      if (!part.refers_to(sql::Reference::To::Measure)) return;
      if (home_of(part) != rollup_.home) {
        refuse(fmt::format("'{}' aggregates rows of {}, and the rollup those of {}.", metric.name,
                           model_[home_of(part)].name, model_[rollup_.home].name),
               written, "Give each dataset a rollup of its own. One query can read several.");
      }
      require_fixed(part[0], rollup_.home, written);
      if (has_partials(part[0])) {
        from_partials(part[0], store, draft_.build);
      } else if (!ignores_duplicates(part[0]) || !rollup_.dimension_of(part[0][0])) {
        refuse(fmt::format("The values of '{}' can't be combined into larger groups.", metric.name), written,
               "For a distinct count, put the field that it counts in `group_by`.");
      }
    });
  }

  void add_partial(const sql::Expr* call, std::string_view name, const Json& place) {
    if (!rollup_.partial_of(*call)) rollup_.partials.push_back({call, claim(name, place)});
  }

  std::string_view claim(std::string_view name, const Json& place) {
    const std::string_view kept = draft_.build.keep(name);
    if (!columns_.insert(kept).second) refuse(fmt::format("Two of its columns would be named '{}'.", name), place);
    return kept;
  }

  /// Refuses what is not settled by a row of `from` and the rows above it, whoever asks and whenever.
  void require_fixed(const sql::Expr& expr, DatasetId from, const Json& place) {
    sql::for_each(expr, [&](const sql::Expr& part) {
      if (part.kind == sql::Expr::Kind::Parameter || part.refers_to(sql::Reference::To::Derivation) ||
          part.is("CURRENT_DATE") || part.is("CURRENT_TIME") || part.is("CURRENT_TIMESTAMP")) {
        refuse(fmt::format("'{}' depends on a parameter, the clock or another metric.", place.text()), place);
      }
      if (!part.refers_to(sql::Reference::To::Field)) return;
      const auto [field, role] = FieldUse::of(part.reference);
      const PathRequest request{.from = from, .to = model_[field].dataset, .role = role, .up_only = true};
      for (const Step step : find_path(model_, request)) require_fixed_join(model_[step.relationship], place);
      require_fixed(field, place);
    });
  }

  void require_fixed(FieldId field, const Json& place) {
    if (seen_.insert(field).second && model_[field].expr) {
      require_fixed(*model_[field].expr, model_[field].dataset, place);
    }
  }

  void require_fixed_join(const Relationship& join, const Json& place) {
    if (join.is_inner) {
      refuse(fmt::format("'{}' needs an inner join, which would drop rows from the rest.", place.text()), place);
    }
    Key fields = join.from_columns;
    fields.append_range(join.to_columns);
    if (join.validity) fields.insert(fields.end(), {join.validity->at, join.validity->start, join.validity->end});
    for (const FieldId field : fields) require_fixed(field, place);
    require_fixed_rows(join.to, place);
  }

  void require_fixed_rows(DatasetId dataset, const Json& place) {
    for (const sql::Expr* filter : model_[dataset].filters) require_fixed(*filter, dataset, place);
  }

  Draft& draft_;
  Model& model_;
  Rollup& rollup_;
  const Json& node_;
  MetricScope scope_;
  NameSet columns_;
  std::unordered_set<FieldId> seen_;
};

}  // namespace

void define_rollups(Draft& draft) {
  Model& model = draft.model;
  for (const Declaration& part : draft.parts) {
    draft.guard(model, [&] {
      model.skipped_rewrites.add(
          Rewrites::named(draft.texts(part.settings["skip_rewrites"], "skip_rewrites"), "invalid_extension"));
    });
  }
  for (std::size_t i = 0; i < draft.rollups.size(); ++i) {
    draft.guard(model.rollups[i], [&] { RollupReader(draft, model.rollups[i], *draft.rollups[i].node).read(); });
  }
}

const Rollup::Dimension* Rollup::dimension_of(const sql::Expr& field) const {
  const auto found = std::ranges::find_if(dimensions, [&](const Dimension& one) {
    return !one.period && field.refers_to(sql::Reference::To::Field) && one.source->reference == field.reference;
  });
  return found == dimensions.end() ? nullptr : &*found;
}

const Rollup::Partial* Rollup::partial_of(const sql::Expr& call) const {
  const auto found = std::ranges::find_if(partials, [&](const Partial& one) { return sql::same(*one.call, call); });
  return found == partials.end() ? nullptr : &*found;
}

}  // namespace steelyard
