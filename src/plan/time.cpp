#include "plan/time.h"

#include <fmt/format.h>

#include "base/text.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

/// Refuses a field that is not on the calendar, and returns its type.
Type calendar_type(FieldId field, Plan& plan, const Context& context) {
  const Type type = context.type_of(field);
  if (type == Type::Unknown) {
    add_once(plan.untyped_fields, field);
  } else if (!is_calendar(type)) {
    refuse_non_time(context.access, field, type);
  }
  return type;
}

std::string source_name(const Expr& source, const Plan& plan, const Model& model) {
  if (source.refers_to(To::Field)) return model.name_of(FieldUse::of(source.reference));
  Texts names;
  for (const Scan& scan : plan.scans) {
    if (scan.time_field) add_once(names, model[*scan.time_field].full_name);
  }
  return join(names, " and ");
}

/// In days that are included, since an excluded end is what readers get wrong.
std::string describe(const BoundQuery::Range& range) {
  const std::string from = range.start ? " from " + range.start->shortest() : "";
  if (!range.end) return from + " on";
  if (!range.end->starts(Grain::Day)) return fmt::format("{} until before {}", from, range.end->timestamp());
  return fmt::format("{} through {}", from, range.end->plus(-1, Grain::Day).date());
}

bool is_ranged(const BoundQuery::Group& group, const BoundQuery::Range& range, const Plan& plan) {
  const auto use_in = [](const Scan& scan, const Expr& source) {
    return source.refers_to(To::Field) ? FieldUse::of(source.reference) : FieldUse{scan.time_field.value_or(FieldId{})};
  };
  return std::ranges::any_of(
      plan.scans, [&](const Scan& scan) { return use_in(scan, *group.source) == use_in(scan, *range.source); });
}

void note_partial_periods(Plan& plan, const BoundQuery& query, std::size_t column, Grain grain) {
  std::vector<Moment> cuts;
  if (query.range && is_ranged(query.groups[column], *query.range, plan)) {
    for (const std::optional<Moment> bound : {query.range->start, query.range->end}) {
      if (bound && !bound->starts(grain)) add_once(cuts, bound->floor(grain));
    }
  }
  for (const Moment start : cuts) plan.partial_periods.push_back({column, grain, start, true});
  if (const Moment present = query.now.floor(grain); !std::ranges::contains(cuts, present)) {
    plan.partial_periods.push_back({column, grain, present, false});
  }
}

}  // namespace

bool uses_metric_time(const BoundQuery& query) {
  const auto names_it = [](const Expr* expr) {
    return sql::any_of(*expr, [](const Expr& part) { return part.refers_to(To::MetricTime); });
  };
  return std::ranges::any_of(query.groups, names_it, &BoundQuery::Group::source) ||
         std::ranges::any_of(query.row_filters, names_it) || (query.range && names_it(query.range->source));
}

FieldId time_field_of(DatasetId home, std::optional<FieldId> declared, const Context& context) {
  const Model& model = context.model;
  const std::optional<FieldId> field = declared ? declared : model[home].time_field;
  if (field && context.access.sees(*field)) return *field;

  std::vector<std::string> candidates;
  std::vector<DatasetId> nearest_first = {home};
  for (std::size_t i = 0; i < nearest_first.size() && candidates.size() < 10; ++i) {
    for (const FieldId other : model[nearest_first[i]].fields) {
      if (is_on_calendar(model[other]) && context.access.sees(other)) candidates.emplace_back(model[other].full_name);
    }
    for (const RelationshipId up : model[nearest_first[i]].up) add_once(nearest_first, model[up].to);
  }
  throw Error("no_primary_time_dimension", fmt::format("Nothing says which time field '{}' goes by.", model[home].name),
              "Name a field in place of metric_time, and in the time range's `dimension`.")
      .with_candidates(std::move(candidates));
}

const Expr* bucket(const Expr* value, FieldId field, Grain grain, Plan& plan, const Context& context) {
  const Type type = calendar_type(field, plan, context);
  const Grain stored = context.model[field].stored_grain.value_or(type == Type::Date ? Grain::Day : Grain::Hour);
  if (grain < stored) {
    throw Error("grain_too_fine", fmt::format("'{}' is stored by {}, so it can't be split by {}.",
                                              context.model[field].full_name, name_of(stored), name_of(grain)))
        .with_candidates({grain_names.begin() + std::to_underlying(stored), grain_names.end()});
  }
  return context.build.truncate(name_of(grain), value);
}

sql::ExprList bounds(const Expr* value, FieldId field, const BoundQuery::Range& range, Plan& plan,
                     const Context& context) {
  calendar_type(field, plan, context);
  // A warehouse's weeks may start on any day, so only months and longer have bounds that are certain.
  const Grain stored = context.model[field].stored_grain.value_or(Grain::Hour);
  sql::ExprList conditions;
  for (const auto& [op, bound] : {std::pair(sql::Op(">="), range.start), std::pair(sql::Op("<"), range.end)}) {
    if (!bound) continue;
    if (stored >= Grain::Month && !bound->starts(stored)) {
      throw Error("grain_too_fine",
                  fmt::format("'{}' is stored by {}, so a range can't cut it at {}.", context.model[field].full_name,
                              name_of(stored), bound->shortest()),
                  fmt::format("Start and end the range on the first day of a {}.", name_of(stored)));
    }
    conditions.push_back(context.build.call(op, {value, context.build.moment(*bound)}));
  }
  return conditions;
}

void note_time(Plan& plan, const BoundQuery& query, const Context& context) {
  const bool is_stated_by_range = query.range && query.range->source->refers_to(To::MetricTime);
  if (plan.scans.front().time_field && !is_stated_by_range) {
    const Expr& source = *context.build.reference({To::MetricTime}, Type::Unknown);
    plan.assumptions.push_back(fmt::format("metric_time is {}.", source_name(source, plan, context.model)));
  }
  if (query.range) {
    const bool is_split =
        std::ranges::any_of(query.groups, [&](const auto& group) { return is_ranged(group, *query.range, plan); });
    plan.assumptions.push_back(fmt::format("Covers {}{}{}.", source_name(*query.range->source, plan, context.model),
                                           describe(*query.range),
                                           is_split ? "" : ", as one total with no time grain"));
  }
  for (std::size_t column = 0; column < query.groups.size(); ++column) {
    if (const std::optional<Grain> grain = query.groups[column].grain)
      note_partial_periods(plan, query, column, *grain);
  }
}

Warning PartialPeriod::warning() const {
  return {"partial_period", fmt::format("The {} of {} is {}, so it can't be compared with whole ones.", name_of(grain),
                                        start.shortest(), is_cut_by_range ? "cut short by the range" : "not over yet")};
}

}  // namespace steelyard
