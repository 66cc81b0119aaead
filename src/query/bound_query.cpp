#include "query/bound_query.h"

#include <fmt/format.h>

#include "base/suggestions.h"
#include "base/text.h"
#include "model/inspection.h"
#include "query/calculations.h"
#include "query/filters.h"
#include "query/lookup.h"
#include "query/ranges.h"
#include "sql/binder.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

class QueryBinder {
 public:
  QueryBinder(const Query& query, const Access& access, sql::Builder& build)
      : query_(query), access_(access), model_(access.model), build_(build) {}

  BoundQuery bind() {
    bound_.zone = query_.zone.value_or(model_.calendar.zone);
    bound_.names_zone = query_.zone.has_value();
    bound_.now = query_.now.in(bound_.zone);
    bound_.params = query_.params;
    for (const std::string_view name : query_.metrics) {
      const MetricId id = metric_named(access_, read_calculation(name, access_).metric);
      bound_.metrics.push_back({model_[id].name, reference_to(model_, id, build_)});
    }
    for (const Query::Group& group : query_.group_by) {
      add_group(bind_source(group.dimension.field, access_, build_), group.dimension.period, group.alias);
    }
    bind_time();
    if (bound_.metrics.empty() && bound_.groups.empty()) {
      throw Error("empty_query", "The query has no metric and no grouped field.",
                  "Give `metrics`, `group_by` or both.");
    }
    for (std::size_t i = 0; i < query_.metrics.size(); ++i) {
      apply_calculation(read_calculation(query_.metrics[i], access_).name, i, model_, build_, bound_);
    }
    if (query_.compare) add_comparison(*query_.compare, model_, build_, bound_);
    bound_.totals = query_.totals && !bound_.groups.empty() && !bound_.metrics.empty();
    name_groups();
    bind_filters(query_, access_, build_, bound_);
    bind_order();
    bind_via();
    check_size();
    bound_.limit = query_.limit;
    bound_.allow_overlap = query_.allow_overlap;
    bound_.fill = query_.fill;
    bound_.skipped_rewrites = query_.skipped_rewrites;
    if (counts_table_periods(query_.time) || (query_.compare && counts_table_periods(query_.compare->baseline))) {
      bound_.unsettled = {query_.time, query_.compare};
    }
    return std::move(bound_);
  }

 private:
  const Field* field_of(const Expr& source) const {
    return source.refers_to(To::Field) ? &model_[FieldId{source.reference.index}] : nullptr;
  }

  bool counts_table_periods(const Query::Time& time) const {
    return model_.calendar.start_in_table(time.relative_period().value_or(Period())).has_value();
  }

  void add_group(const Expr* source, std::optional<Period> period, std::string_view alias) {
    if (period) {
      require_calendar(access_, *source);
      period = model_.calendar.draw(*period);
    }
    bound_.groups.push_back({source, period, alias});
  }

  void bind_time() {
    const Query::Time& time = query_.time;
    const Expr* source = time.dimension.empty() ? nullptr : bind_source(time.dimension, access_, build_);
    if (!time.has_range() && !time.period) return;
    if (!source) source = grouped_time_source();
    require_calendar(access_, *source);
    if (time.has_range()) bound_.range = bind_range(time, source, model_.calendar, bound_);
    const auto is_grouped = [&](const BoundQuery::Group& group) {
      return group.period == model_.calendar.draw(*time.period) && sql::same(*group.source, *source);
    };
    if (time.period && std::ranges::none_of(bound_.groups, is_grouped)) add_group(source, time.period, {});
  }

  const Expr* grouped_time_source() const {
    const Expr* found = nullptr;
    std::vector<std::string> names;
    for (const BoundQuery::Group& group : bound_.groups) {
      const Field* field = field_of(*group.source);
      if ((field && !is_on_calendar(*field)) || std::ranges::contains(names, name_of_source(model_, *group.source))) {
        continue;
      }
      found = group.source;
      names.push_back(name_of_source(model_, *found));
    }
    if (names.size() < 2) return found ? found : bind_source(metric_time, access_, build_);
    throw Error("time_range_needs_dimension", "Several time fields are grouped, and the range could apply to any.",
                "Name one in the range's `dimension`.")
        .with_candidates(std::move(names));
  }

  std::string_view default_name(const BoundQuery::Group& group, bool is_qualified) const {
    const Field* field = field_of(*group.source);
    const std::string_view own = field ? field->name : metric_time;
    if (!group.period && !is_qualified) return own;
    std::string name(own);
    if (field && is_qualified) {
      const std::optional<RelationshipId> role = FieldUse::of(group.source->reference).role;
      name = fmt::format("{}__{}", role ? model_[*role].name : model_[field->dataset].name, own);
    }
    return build_.keep(group.period ? fmt::format("{}__{}", name, group.period->name()) : name);
  }

  void name_groups() {
    for (const BoundQuery::Group& group : bound_.groups) {
      columns_.push_back(group.name.empty() ? default_name(group, false) : group.name);
    }
    for (const BoundQuery::Output& metric : bound_.metrics) columns_.push_back(metric.name);
    if (bound_.totals) columns_.push_back(total_column);
    const auto is_shared = [&](std::string_view name) {
      return std::ranges::count_if(columns_, [&](std::string_view other) { return same_name(name, other); }) > 1;
    };
    for (std::size_t i = 0; i < bound_.groups.size(); ++i) {
      BoundQuery::Group& group = bound_.groups[i];
      group.name = group.name.empty() && is_shared(columns_[i]) ? default_name(group, true) : columns_[i];
    }
    std::ranges::transform(bound_.groups, columns_.begin(), &BoundQuery::Group::name);
    if (const auto twice = std::ranges::find_if(columns_, is_shared); twice != columns_.end()) {
      throw Error("duplicate_output_name", fmt::format("Two columns would be named '{}'.", *twice),
                  "Remove the repeat, or give the grouped field another name with `as`.");
    }
    if (bound_.totals) columns_.pop_back();
  }

  void bind_order() {
    for (const Query::Order& order : query_.order_by) bound_.order.push_back({column_of(order.key), order.descending});
  }

  /// `key` is a column's name, or a grouped field as `group_by` would write it.
  std::size_t column_of(std::string_view key) const {
    const auto named = std::ranges::find_if(columns_, [&](std::string_view name) { return same_name(name, key); });
    if (named != columns_.end()) return named - columns_.begin();

    const Query::Dimension wanted = read_dimension(key);
    std::vector<std::size_t> matches;
    for (std::size_t i = 0; i < bound_.groups.size(); ++i) {
      const BoundQuery::Group& group = bound_.groups[i];
      const Field* field = field_of(*group.source);
      const bool is_named = same_name(name_of_source(model_, *group.source), wanted.field) ||
                            (field && same_name(field->name, wanted.field));
      if (is_named && (!wanted.period || (group.period && wanted.period->name() == group.period->name()))) {
        matches.push_back(i);
      }
    }
    if (matches.size() == 1) return matches.front();

    Suggestions suggestions(key, columns_);
    for (const std::string_view name : query_.metrics) {
      const Metric& metric = model_[metric_named(access_, read_calculation(name, access_).metric)];
      for (const std::string_view synonym : metric.ai.synonyms) suggestions.offer(metric.name, synonym);
    }
    for (const BoundQuery::Group& group : bound_.groups) {
      suggestions.offer(group.name, name_of_source(model_, *group.source));
    }
    Error error("unknown_order_key", fmt::format("'{}' is not one column of the result.", excerpt(key)),
                "Order by a metric or a grouped field of the query.");
    // Another metric of the model is no misspelling, however near it is to one that was asked for.
    throw find_metric(access_, key) ? std::move(error).with_candidates({columns_.begin(), columns_.end()})
                                    : suggestions.attach_to(std::move(error));
  }

  void bind_via() {
    for (const std::string_view name : query_.via) {
      const RelationshipId id = relationship_named(access_, name);
      if (model_[id].from == model_[id].to) {
        throw Error("invalid_query",
                    fmt::format("`via` can't choose '{}', which leads from a dataset to itself.", name),
                    fmt::format("Name it before a field instead: {}.FIELD.", model_[id].name));
      }
      bound_.via.push_back(id);
    }
  }

  void check_size() const {
    std::size_t size = 0;
    for (const BoundQuery::Output& metric : bound_.metrics) size += metric.value->size;
    for (const BoundQuery::Group& group : bound_.groups) size += group.source->size;
    for (const Expr* filter : bound_.row_filters) size += filter->size;
    if (size > 2 * sql::max_expression_size) {
      throw Error("invalid_query", fmt::format("The query has more than {} parts once its names are expanded.",
                                               2 * sql::max_expression_size));
    }
  }

  const Query& query_;
  const Access& access_;
  const Model& model_;
  sql::Builder& build_;
  BoundQuery bound_;
  Texts columns_;
};

}  // namespace

BoundQuery bind_query(const Query& query, const Access& access, sql::Builder& build) {
  return QueryBinder(query, access, build).bind();
}

const Expr* bind_source(std::string_view name, const Access& access, sql::Builder& build) {
  if (same_name(name, metric_time)) return build.reference({To::MetricTime}, Type::DateTime);
  // What follows the colon was no grain, and this refuses it as one.
  if (name.contains(':') && !find_field(access, name)) period_named(trim(name.substr(name.rfind(':') + 1)));
  const FieldUse use = field_named(access, name);
  return build.reference(use.reference(), access.model[use.field].type, access.model[use.field].expr);
}

std::string name_of_source(const Model& model, const Expr& source) {
  return source.refers_to(To::Field) ? model.name_of(FieldUse::of(source.reference)) : std::string(metric_time);
}

void require_calendar(const Access& access, const Expr& source) {
  const FieldId field{source.reference.index};
  if (source.refers_to(To::Field) && !is_on_calendar(access.model[field])) refuse_non_time(access, field, source.type);
}

const Expr* bucket_of(const Expr* source, Period period, sql::Builder& build) {
  return build.call("BUCKET", {build.keyword(period.name()), source});
}

void refuse_non_time(const Access& access, FieldId field, Type type) {
  const Model& model = access.model;
  std::vector<std::string> candidates;
  for (const FieldId other : model[model[field].dataset].fields) {
    if (other != field && is_on_calendar(model[other]) && access.sees(other)) {
      candidates.emplace_back(model[other].full_name);
    }
  }
  const std::string reason =
      model[field].is_time ? fmt::format("holds values of type {}, not dates", name_of(type)) : "is not a time field";
  throw Error("grain_on_non_time_dimension",
              fmt::format("'{}' {}, so it has no grains or time ranges.", model[field].full_name, reason),
              "Group by it with no grain and filter it in `where_sql`, or use a date field.")
      .with_candidates(std::move(candidates));
}

}  // namespace steelyard
