// Window functions over a metric. One that runs over time gets a stage of its own, in which every series has a row in
// every period, so that a frame of rows is a frame of calendar periods. The others run over the result's own rows.
#include <fmt/format.h>

#include "plan/axis.h"
#include "plan/derivations.h"
#include "plan/periods.h"
#include "plan/relations.h"
#include "plan/time.h"

namespace steelyard {
namespace {

using sql::Expr;
using sql::ExprList;

class WindowPlanner {
 public:
  WindowPlanner(Planner& planner, const Window& window, const Expr& reference, const Origin& origin)
      : planner_(planner),
        build_(planner.build),
        window_(window),
        base_(reference[0]),
        origin_(origin),
        derivation_(planner.context.derivation(reference)),
        inputs_(reference.arguments.first(window.has_second_input() ? 2 : 1)),
        excluded_(reference.arguments.subspan(inputs_.size())) {
    if (window.periods) preceding_ = planner.context.value_of(*window.periods, 1) - 1;
    if (window.preceding) preceding_ = planner.context.value_of(*window.preceding, 0);
  }

  const Expr* over_time() {
    const Axis axis = window_axis(planner_, base_, origin_);
    check_reset(axis);
    const Axis read = periods_read(axis);
    const Stored past = history(planner_, inputs_, origin_, axis, read.start, read.end);
    const Stored periods = loaded_and_read(read);
    const Stored grid = dense(past, periods, axis);
    planner_.context.notes.steps.push_back(
        {grid.cte, fmt::format("Give each series of {} a row in every loaded period, and take {} over its frame.",
                               past.cte, window_.function->name)});

    const Expr* frame = time_frame(grid.groups, axis, partition_columns(axis.column));
    const Expr* period = grid.groups[axis.column];
    Relation framed = grid.read();
    framed.values = {build_.when(build_.call("IS NOT NULL", {period}), framed_value(grid.values, frame)),
                     build_.call("OVER", {build_.call("COUNT", {grid.values.back()}), frame}), grid.values.front()};
    const Stored windows = store(std::move(framed), name_for(origin_, "windows", build_),
                                 names({origin_.metric, "rows_in_frame", "own_value"}), planner_.context);

    Relation shown = windows.read();
    shown.select.where = is_shown(windows.groups[axis.column], axis, build_);
    shown.select.where.push_back(build_.call(">", {windows.values[1], build_.number("0")}));
    shown.values = {windows.values[0], windows.values[2]};
    const ExprList slots = planner_.add_stage(std::move(shown), origin_);
    if (!window_.is_descending) planner_.offer(base_, origin_, slots[1]);
    return with_empty_frames(slots[0], periods, axis);
  }

  const Expr* over_result() {
    ExprList values;
    for (const Expr* input : inputs_) values.push_back(planner_.value_of(input, origin_));
    if (std::ranges::any_of(values, &Expr::has_window)) {
      throw Error("unsupported_metric", fmt::format("'{}' ranks a metric that is a rank itself.", origin_.metric));
    }
    const bool needs_axis = window_.is_by_time || window_.reset || window_.partition == Window::Partition::TimeBucket;
    const std::optional<std::size_t> axis =
        find_axis(planner_, base_, origin_, window_.partition == Window::Partition::TimeBucket);
    if (needs_axis && !axis) refuse_missing_axis(planner_, origin_);

    ExprList groups;
    for (std::size_t i = 0; i < planner_.query.groups.size(); ++i) groups.push_back(planner_.group(i));
    // Rows that only other metrics have, and the NULL bucket, are set apart and get no value.
    ExprList membership;
    if (const Expr* has_rows = planner_.has_rows(base_, origin_)) membership.push_back(has_rows);
    if (window_.is_by_time) membership.push_back(build_.call("IS NOT NULL", {groups[axis.value_or(0)]}));

    ExprList partition = partition_by(groups, axis, partition_columns(axis));
    if (!membership.empty()) {
      partition.push_back(build_.when(build_.all(membership), build_.number("1"), build_.number("0")));
    }
    const ExprList order = result_order(window_.is_by_time ? groups[axis.value_or(0)] : values[0], groups);
    const Expr* value = apply(values, clauses(partition, order, result_frame()));
    return membership.empty() ? value : build_.when(build_.all(membership), value);
  }

 private:
  void check_reset(const Axis& axis) const {
    if (window_.reset && window_.reset->grain < axis.period.grain) {
      refuse_grain(origin_, axis, fmt::format("it starts again each {}", window_.reset->name()));
    }
  }

  /// The shown periods, and those that their frames reach.
  Axis periods_read(const Axis& shown) const {
    Axis read = shown;
    const Grain grain = shown.period.grain;
    if (window_.is_descending) {
      read.end = shown.end && preceding_
                     ? std::optional(shown.period.last_before(*shown.end).plus(*preceding_ + 1, grain))
                     : std::nullopt;
    } else if (shown.start && (preceding_ || window_.reset)) {
      read.start =
          preceding_ ? shown.start->plus(-*preceding_, grain) : shown.period.floor(window_.reset->floor(*shown.start));
    } else {
      read.start.reset();
    }
    for (std::optional<Moment>* bound : {&read.start, &read.end}) {
      if (*bound && !(*bound)->is_printable()) bound->reset();
    }
    return read;
  }

  Stored loaded_and_read(const Axis& read) {
    const Loaded loaded = loaded_periods(planner_, base_, origin_, read);
    const Expr* first = loaded.first;
    const Expr* last = loaded.last;
    if (read.start) first = build_.call("GREATEST", {first, start_literal(*read.start, read.period, build_)});
    if (read.end) {
      last = build_.call("LEAST", {last, start_literal(read.period.last_before(*read.end), read.period, build_)});
    }
    return every_period(loaded.cte, first, last, read.period, name_for(origin_, "periods", build_), planner_.context);
  }

  /// The inputs in every period of every series, and last a value that is not NULL where the base has a row.
  Stored dense(const Stored& past, const Stored& periods, const Axis& axis) {
    std::vector<Relation> parts;
    parts.push_back(past.read());
    parts.back().values.push_back(build_.number("1"));
    const ColumnNames columns =
        names(inputs_.size() == 1 ? Texts{"base", "has_row"} : Texts{"base", "second_base", "has_row"});
    parts.push_back(every_series_in(periods, past, axis, columns.groups, build_));
    Relation grid = merge(std::move(parts), columns, build_);
    // With several homes, one may have rows where the base as a whole is not loaded.
    if (times_of(planner_.model, base_, origin_.time_field).size() > 1) {
      const Loaded loaded = loaded_periods(planner_, base_, origin_, axis);
      cross_join(grid.select, {loaded.cte});
      const Expr* period = grid.groups[axis.column];
      grid.select.where.push_back(build_.call("OR", {build_.call("IS NULL", {period}), loaded.holds(period, build_)}));
    }
    return store(std::move(grid), name_for(origin_, "grid", build_), columns, planner_.context);
  }

  const Expr* framed_value(const ExprList& columns, const Expr* frame) {
    ExprList inputs = {or_empty(columns[0], derivation_, build_)};
    if (window_.has_second_input()) {
      inputs.push_back(
          or_empty(columns[1], {.empty_value = empty_value_of(planner_.model, *inputs_[1], build_)}, build_));
    }
    return apply(inputs, frame);
  }

  /// On a row that another metric adds, the frame may hold no row of the base, and still have a value.
  const Expr* with_empty_frames(const Expr* value, const Stored& periods, const Axis& axis) {
    const bool is_own_series = window_.partition == Window::Partition::OtherGroups && excluded_.empty();
    if (!planner_.has_company() || !is_own_series || window_.has_second_input() ||
        (!derivation_.empty_value && window_.function != "COUNT")) {
      return value;
    }
    Relation empty = periods.read();
    Axis only = axis;
    only.column = 0;
    empty.values = {
        apply({derivation_.empty_value ? derivation_.empty_value : build_.cast(build_.null(), Type::Integer)},
              time_frame(periods.groups, only, {}))};
    const Stored stored = store(std::move(empty), name_for(origin_, "when_empty", build_),
                                {{"period_start"}, {"when_empty"}}, planner_.context);
    planner_.add_lookup(stored.cte, {build_.call("=", {planner_.group(axis.column), stored.groups[0]})});
    return build_.call("COALESCE", {value, stored.values[0]});
  }

  /// The groups, apart from the axis, within which the window runs.
  std::vector<std::size_t> partition_columns(std::optional<std::size_t> axis) const {
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < planner_.query.groups.size() && window_.partition == Window::Partition::OtherGroups;
         ++i) {
      const auto is_this = [&](const Expr* field) { return sql::same(*field, *planner_.query.groups[i].source); };
      if (i != axis && std::ranges::none_of(excluded_, is_this)) columns.push_back(i);
    }
    return columns;
  }

  ExprList partition_by(const ExprList& groups, std::optional<std::size_t> axis,
                        const std::vector<std::size_t>& columns) {
    ExprList partition;
    for (const std::size_t column : columns) partition.push_back(groups[column]);
    if (axis && window_.partition == Window::Partition::TimeBucket) partition.push_back(groups[*axis]);
    if (axis && window_.reset) partition.push_back(truncate(groups[*axis], *window_.reset, build_));
    return partition;
  }

  const Expr* time_frame(const ExprList& groups, const Axis& axis, const std::vector<std::size_t>& columns) {
    const Expr* position = groups[axis.column];
    // Where several series share a partition, a period is several rows.
    const bool has_peers = columns.size() + 1 < groups.size();
    if (has_peers && preceding_) {
      position = build_.call("DATEDIFF", {build_.keyword(name_of(axis.period.grain)),
                                          start_literal(axis.period.floor({}), axis.period, build_), position});
    }
    if (has_peers && window_.needs_full_frame) {
      refuse_grain(origin_, axis, "it needs a full window, across several series");
    }
    return clauses(partition_by(groups, axis.column, columns), {ordered(position)},
                   frame_text(has_peers ? "RANGE" : "ROWS"));
  }

  ExprList result_order(const Expr* key, const ExprList& groups) {
    const sql::Op function = window_.function;
    if (window_.frame == Window::Frame::WholePartition && function->role != sql::Role::Window) return {};
    ExprList order = {ordered(key)};
    // The others would settle a tie by chance.
    const bool ties_are_equal = window_.includes_ties || (window_.frame == Window::Frame::Ranking &&
                                                          function != "ROW_NUMBER" && function != "NTILE");
    for (const Expr* group : ties_are_equal ? ExprList() : groups) {
      if (group != key) order.push_back(build_.call("ASC", {group}));
    }
    return order;
  }

  std::string result_frame() const {
    if (window_.frame == Window::Frame::Preceding) return frame_text(window_.includes_ties ? "RANGE" : "ROWS");
    const bool takes_frame =
        window_.frame == Window::Frame::WholePartition && window_.function->role == sql::Role::Window;
    return takes_frame ? "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING" : "";
  }

  std::string frame_text(std::string_view unit) const {
    return fmt::format("{} BETWEEN {} PRECEDING AND CURRENT ROW", unit,
                       preceding_ ? std::to_string(*preceding_) : "UNBOUNDED");
  }

  const Expr* ordered(const Expr* key) {
    return build_.call(window_.is_descending ? sql::Op("DESC") : sql::Op("ASC"), {key});
  }

  const Expr* clauses(const ExprList& partition, const ExprList& order, const std::string& frame) {
    ExprList all;
    if (!partition.empty()) all.push_back(build_.call("PARTITION BY", partition));
    if (!order.empty()) all.push_back(build_.call("ORDER BY", order));
    if (!frame.empty()) all.push_back(build_.keyword(build_.keep(frame)));
    return build_.call("CLAUSES", all);
  }

  const Expr* apply(ExprList inputs, const Expr* over) {
    if (window_.frame == Window::Frame::Ranking) inputs.clear();
    if (window_.function->type == Type::Float && window_.function != "AVG") {
      for (const Expr*& input : inputs) input = build_.cast(input, Type::Float);
    }
    if (window_.n) inputs.push_back(build_.integer(planner_.context.value_of(*window_.n, 1)));
    const Expr* value = build_.call("OVER", {build_.call(window_.function, inputs), over});
    if (!window_.needs_full_frame) return value;
    const Expr* size = build_.call("OVER", {build_.call("COUNT", {build_.keyword("*")}), over});
    return build_.when(build_.call(">", {size, build_.integer(preceding_.value_or(0))}), value);
  }

  ColumnNames names(Texts values) const {
    Texts groups;
    for (const BoundQuery::Group& group : planner_.query.groups) groups.push_back(group.name);
    return distinct_names(groups, std::move(values), build_);
  }

  Planner& planner_;
  sql::Builder& build_;
  const Window& window_;
  const Expr& base_;
  const Origin& origin_;
  const Derivation& derivation_;
  sql::Exprs inputs_;
  sql::Exprs excluded_;
  /// How many rows before the present one the frame holds; none for all of them.
  std::optional<std::int64_t> preceding_;
};

}  // namespace

const Expr* plan_derivation(Planner& planner, const Window& window, const Expr& reference, const Origin& origin) {
  return planner
      .once(reference, origin, "window",
            [&] {
              WindowPlanner one(planner, window, reference, origin);
              return ExprList{window.is_over_time() ? one.over_time() : one.over_result()};
            })
      .front();
}

}  // namespace steelyard
