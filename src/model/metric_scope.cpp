#include "model/metric_scope.h"

#include <fmt/format.h>

#include "base/suggestions.h"
#include "base/text.h"
#include "sql/lexer.h"

namespace steelyard {
namespace {

using sql::Expr;
using sql::Syntax;
using To = sql::Reference::To;

/// The home of a measure that reads no field, until the rest of its metric is known.
constexpr std::uint32_t no_home = UINT32_MAX;

std::vector<FieldUse> fields_of(const Expr& expr) {
  std::vector<FieldUse> uses;
  sql::for_each(expr, [&](const Expr& part) {
    if (part.refers_to(To::Field)) add_once(uses, FieldUse::of(part.reference));
  });
  return uses;
}

bool is_level(const Syntax& call) {
  return call.kind == Syntax::Kind::Function &&
         (same_name(call.text, "include") || same_name(call.text, "exclude") || same_name(call.text, "fixed"));
}

}  // namespace

const Expr* MetricScope::bind(const Parsed& parsed) {
  parsed_ = parsed;
  const Expr* bound = nullptr;
  draft.guard(owner_, [&] { bound = sql::bind(*parsed.syntax, *this, draft.build, parsed.vendor, depth_); }, &parsed);
  if (owner_.fault) throw InheritedFault{owner_.fault};
  return bound;
}

const Expr* MetricScope::bind_value(const Parsed& parsed) {
  const Expr* value = bind(parsed);
  std::vector<DatasetId> others = homes_of(model_, *value);
  if (std::erase(others, DatasetId{no_home}) == 0) return value;

  const std::optional<DatasetId> rows = dataset ? dataset : others.size() == 1 ? others.front() : only_dataset();
  if (!rows) {
    throw Error("count_star_needs_dataset",
                fmt::format("Nothing says which dataset's rows `{}` counts.", excerpt(parsed.text)),
                "Count a key, as in COUNT(orders.order_id), or list the metric under its dataset's `metrics`.")
        .at_line(parsed.line);
  }
  return draft.build.rewrite(value, [&](const Expr& part) {
    return part.refers_to(To::Measure) && part.reference.index == no_home ? measure(*rows, &part[0], draft.build)
                                                                          : nullptr;
  });
}

const Expr* MetricScope::bind_condition(const Parsed& parsed) {
  is_in_condition_ = true;
  const Expr* condition = bind(parsed);
  is_in_condition_ = false;
  if (condition->has_window || !homes_of(model_, *condition).empty()) {
    sql::refuse_expression(
        fmt::format("`{}` must be about one row, with no aggregate or window.", excerpt(parsed.text)));
  }
  return sql::as_condition(condition, parsed.text);
}

Syntax MetricScope::name_in(const Json& setting, std::string_view key) {
  const std::string_view text = draft.text(setting, key);
  if (text.empty()) refuse_setting(setting, key, "a name");
  const std::size_t dot = text.rfind('.');
  return {.kind = Syntax::Kind::Name,
          .text = text.substr(dot + 1),
          .qualifier = text.substr(0, dot == std::string_view::npos ? 0 : dot),
          .written = text};
}

const Expr* MetricScope::metric_named(const Json& name, std::string_view key) {
  return metric(name_in(name, key), {.depth = depth_ + 1});
}

const Expr* MetricScope::field_named(const Json& name, std::string_view key) {
  return draft.reference(field(name_in(name, key)));
}

const Expr* MetricScope::derive(Derivation derivation, const sql::ExprList& arguments, Type type) {
  model_.derivations.push_back(std::move(derivation));
  return draft.build.reference({To::Derivation, static_cast<std::uint32_t>(model_.derivations.size() - 1)}, type,
                               arguments);
}

void MetricScope::require_reach(DatasetId home, const Expr& expr) const {
  for (const FieldUse& use : fields_of(expr)) find_path(model_, path_to(use, home));
}

const Expr* MetricScope::name(const Syntax& name, const sql::Place& place) {
  // A fault is reported and binding goes on, so that one run finds every bad name.
  const Expr* bound = nullptr;
  draft.guard(owner_, [&] { bound = resolve(name, place); }, &parsed_);
  return bound ? bound : draft.build.null();
}

const Expr* MetricScope::resolve(const Syntax& name, const sql::Place& place) {
  const bool is_about_a_row = place.in_aggregate || is_in_condition_;
  if (!is_about_a_row && find_metric(name)) return metric(name, place);
  if (is_about_a_row || place.in_window || takes_fields) return draft.reference(field(name));
  if (!place.in_native.empty()) {
    throw Error("unsupported_metric",
                fmt::format("{} is not an aggregate that the language defines.", place.in_native));
  }
  const bool is_field = name.qualifier.empty() ? model_.fields_by_bare_name.contains(name.text)
                                               : model_.find_field(name.qualifier, name.text).has_value();
  if (!is_field) refuse_unknown_metric(name);
  sql::refuse_expression(fmt::format("The field `{}` stands outside any aggregate.", name.written),
                         fmt::format("Write SUM({}), or use another aggregate.", name.written));
}

const Expr* MetricScope::metric(const Syntax& name, const sql::Place& place) {
  const MetricId* id = find_metric(name);
  if (!id) refuse_unknown_metric(name);
  if (place.in_aggregate) sql::refuse_expression(fmt::format("The metric `{}` is aggregated twice.", name.written));
  if (metrics_) metrics_->require(*id, place.depth);
  if (model_[*id].fault) throw InheritedFault{model_[*id].fault};
  return reference_to(model_, *id, draft.build);
}

const Expr* MetricScope::parameter(const Syntax& parameter) {
  return draft.parameter(owner_, parameter.text);
}

const Expr* MetricScope::own_function(const Syntax& call, const sql::Place& place) {
  if (!takes_levels) return nullptr;
  if (is_level(call)) return level(call, nullptr, place);
  const std::optional<sql::Op> op = sql::function_named(to_upper(call.text));
  const bool aggregates_level =
      op && (*op)->role == sql::Role::Aggregate && call.arguments.size() == 1 && is_level(*call.arguments[0]);
  return aggregates_level ? level(*call.arguments[0], &call, place) : nullptr;
}

const Expr* MetricScope::level(const Syntax& call, const Syntax* aggregate, const sql::Place& place) {
  if (call.arguments.empty() || place.in_aggregate) {
    sql::refuse_expression(fmt::format("`{}` takes a metric and then fields, and can't be inside an aggregate of rows.",
                                       excerpt(call.written)));
  }
  sql::ExprList arguments = {sql::bind(*call.arguments[0], *this, draft.build, parsed_.vendor, place.depth)};
  for (const Syntax* name : call.arguments.subspan(1)) {
    if (name->kind != Syntax::Kind::Name) {
      sql::refuse_expression(fmt::format("`{}` is not a field.", excerpt(name->written)));
    }
    arguments.push_back(draft.reference(field(*name)));
  }
  const bool is_fixed = same_name(call.text, "fixed");
  if (!same_name(call.text, "include")) {
    arguments[0] =
        derive({Coarser{is_fixed ? Coarser::Level::Fixed : Coarser::Level::Without}}, arguments, arguments[0]->type);
    if (!aggregate) return arguments[0];
    // An aggregate takes each fixed value once, and what is excluded adds no level.
    if (!is_fixed) arguments.resize(1);
  }
  const sql::Op function =
      aggregate ? sql::function_named(to_upper(aggregate->text)).value_or(sql::Op("SUM")) : sql::Op("SUM");
  if (!aggregate || aggregate->filter || function->min_arguments != 1) {
    sql::refuse_expression(fmt::format(
        "`{}` needs a plain aggregate around it, as in avg(include(revenue, customers.id)).", excerpt(call.written)));
  }
  return derive({Finer{function, aggregate->distinct}}, arguments, function->type);
}

const Expr* MetricScope::aggregate(const Expr* call, bool is_count_star) {
  const std::vector<FieldUse> uses = fields_of(*call);
  if (uses.empty() || owner_.fault) return measure(DatasetId{no_home}, call, draft.build);
  const DatasetId home = is_count_star && dataset ? *dataset : choose_home(*call, uses);
  require_reach(home, *call);
  return measure(home, call, draft.build);
}

PathRequest MetricScope::path_to(const FieldUse& use, DatasetId from) const {
  return {.from = from, .to = model_[use.field].dataset, .role = use.role, .up_only = true};
}

/// The one dataset, of those read, that reaches all the others by up steps.
DatasetId MetricScope::choose_home(const Expr& call, const std::vector<FieldUse>& uses) const {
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
  if (dataset && (read.empty() || std::ranges::contains(homes, *dataset))) return *dataset;
  std::vector<std::string> names;
  names.reserve(uses.size());
  for (const FieldUse& use : uses) names.push_back(model_.name_of(use));
  throw Error("no_join_path",
              fmt::format("One aggregate reads {}, and no one dataset of those reaches the rest by many-to-one steps.",
                          join(names, ", ")),
              "Aggregate each dataset in a call of its own, or add the missing relationship.");
}

const MetricId* MetricScope::find_metric(const Syntax& name) const {
  const std::string_view qualifier = !name.qualifier.empty() ? name.qualifier : scope ? model_[*scope].name : "";
  const MetricId* scoped =
      qualifier.empty() ? nullptr : find(model_.metrics_by_name, fmt::format("{}.{}", qualifier, name.text));
  return scoped || !name.qualifier.empty() ? scoped : find(model_.metrics_by_name, name.text);
}

void MetricScope::refuse_unknown_metric(const Syntax& name) const {
  Suggestions suggestions(name.written);
  for (const Metric& other : model_.metrics) {
    if (&other != &owner_) suggestions.offer(other.name);
  }
  throw suggestions.attach_to({"unknown_metric", fmt::format("No metric is named '{}'.", excerpt(name.written))});
}

FieldUse MetricScope::field(const Syntax& name) {
  if (name.qualifier.empty()) return {bare_field(name)};
  if (const std::optional<FieldUse> use = model_.find_field(name.qualifier, name.text)) return *use;
  if (const RelationshipId* role = find(model_.relationships_by_name, name.qualifier);
      role && !find(model_.datasets_by_name, name.qualifier)) {
    return {column(model_[*role].to, name), *role};
  }
  if (scope && same_name(name.qualifier, "source")) return {draft.column(*scope, name.identifier())};
  return {column(dataset_named(model_, name.qualifier, 0), name)};
}

FieldId MetricScope::bare_field(const Syntax& name) {
  if (const FieldId* own = dataset ? find(model_[*dataset].fields_by_name, name.text) : nullptr) return *own;
  std::vector<FieldId> fields;
  if (const auto* namesakes = find(model_.fields_by_bare_name, name.text)) fields = *namesakes;
  // A scoped metric is about its own rows, and a field that they can't reach is not what it names.
  std::erase_if(fields, [&](FieldId other) { return scope && best_paths(model_, path_to({other}, *scope)).empty(); });
  if (fields.size() == 1) return fields.front();
  if (fields.size() > 1) refuse_namesakes(model_, name.text, fields);
  if (const std::optional<DatasetId> owner = dataset ? dataset : only_dataset()) return column(*owner, name);

  Suggestions suggestions(name.text);
  for (const Field& other : model_.fields) suggestions.offer(other.full_name, other.name);
  throw suggestions.attach_to({"unknown_dimension", fmt::format("No field is named '{}'.", excerpt(name.text)),
                               "For a column that has no field, write dataset.column."});
}

FieldId MetricScope::column(DatasetId owner, const Syntax& name) {
  Suggestions suggestions(name.text);
  for (const FieldId other : model_[owner].fields) suggestions.offer(model_[other].name);
  if (suggestions.clear_favourite()) {
    const std::string message = fmt::format("`{}` is no field, so it is read as a physical column.", name.written);
    draft.warn(owner_, suggestions.attach_to({"undeclared_column", message}).at_line(parsed_.line));
  }
  return draft.column(owner, name.identifier());
}

std::optional<DatasetId> MetricScope::only_dataset() const {
  return model_.datasets.size() == 1 ? std::optional(DatasetId{0}) : std::nullopt;
}

}  // namespace steelyard
