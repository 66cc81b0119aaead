#include "plan/scan_planner.h"

#include <fmt/format.h>

#include "plan/time.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

class ScanPlanner {
 public:
  ScanPlanner(Scan& scan, Plan& plan, const BoundQuery& query, const Context& context, std::string_view metric)
      : scan_(scan), plan_(plan), query_(query), context_(context), model_(context.model), metric_(metric) {}

  void plan() {
    for (const BoundQuery::Group& group : query_.groups) {
      const Expr* value = place(group.source);
      scan_.groups.push_back(group.grain ? bucket(value, use_of(*group.source).field, *group.grain, plan_, context_)
                                         : value);
    }
    for (const Expr* filter : query_.row_filters) scan_.filters.push_back(place(filter));
    if (const std::optional<BoundQuery::Range>& range = query_.range) {
      scan_.filters.append_range(bounds(place(range->source), use_of(*range->source).field, *range, plan_, context_));
    }
  }

 private:
  FieldUse use_of(const Expr& source) const {
    return source.refers_to(To::MetricTime) && scan_.time_field ? FieldUse{*scan_.time_field}
                                                                : FieldUse::of(source.reference);
  }

  /// `expr` as SQL over this scan's joins.
  const Expr* place(const Expr* expr) {
    return context_.build.rewrite(expr, [&](const Expr& part) -> const Expr* {
      if (part.kind != Expr::Kind::Reference) return nullptr;
      if (part.refers_to(To::Group)) return scan_.groups[part.reference.index];
      const FieldUse use = use_of(part);
      return scan_.joins.value(scan_.joins.follow(0, path_to(use)), use.field);
    });
  }

  Path path_to(const FieldUse& use) {
    const PathRequest request{scan_.home(), model_[use.field].dataset, use.role, query_.via};
    if (request.to == request.from && !use.role) return {};
    const auto known = std::ranges::find_if(
        scan_.routes, [&](const PathRequest& other) { return other.to == request.to && other.role == request.role; });
    if (known != scan_.routes.end()) return paths_[known - scan_.routes.begin()];
    try {
      paths_.push_back(find_path(model_, request));
    } catch (Error& error) {
      explain_refusal(error, use);
      throw;
    }
    scan_.routes.push_back(request);
    note_default(request, paths_.back());
    return paths_.back();
  }

  void note_default(const PathRequest& request, const Path& path) {
    const auto is_default = [&](Step step) { return model_[step.relationship].is_default; };
    if (std::ranges::none_of(path, is_default) || candidate_paths(model_, request).size() < 2) return;
    add_once(plan_.assumptions, fmt::format("Of the paths from {} to {}, this takes {}.", model_[request.from].name,
                                            model_[request.to].name, describe(model_, path)));
  }

  void explain_refusal(Error& error, const FieldUse& use) const {
    const Field& field = model_[use.field];
    if (!metric_.empty()) {
      error.message =
          fmt::format("'{}' can't be grouped or filtered by '{}'. {}", metric_, model_.name_of(use), error.message);
    }
    if (error.code == "ambiguous_join_path") {
      error.hint = fmt::format("Put the candidate that you mean in `via`, or write RELATIONSHIP.{}.", field.name);
      return;
    }
    error.hint = "Use a field from the metric's own dimensions, or ask for that metric in a query of its own.";
    if (const auto* namesakes = find(model_.fields_by_bare_name, field.name)) {
      for (const FieldId other : *namesakes) {
        if (error.candidates.size() < 10 && context_.access.sees(other) &&
            !best_paths(model_, {scan_.home(), model_[other].dataset}).empty()) {
          error.candidates.emplace_back(model_[other].full_name);
        }
      }
    }
  }

  Scan& scan_;
  Plan& plan_;
  const BoundQuery& query_;
  const Context& context_;
  const Model& model_;
  std::string_view metric_;
  /// In the order of the scan's routes.
  std::vector<Path> paths_;
};

}  // namespace

void plan_scan(Scan& scan, Plan& plan, const BoundQuery& query, const Context& context, std::string_view metric) {
  ScanPlanner(scan, plan, query, context, metric).plan();
}

}  // namespace steelyard
