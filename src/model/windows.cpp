// Reads the forms of DATUS's `window`.
#include <fmt/format.h>

#include "base/text.h"
#include "model/derivations.h"

namespace steelyard {
namespace {

using sql::Expr;
using sql::Op;

constexpr Choices<Op> frame_functions = {
    {"sum", "SUM"},
    {"avg", "AVG"},
    {"min", "MIN"},
    {"max", "MAX"},
    {"count", "COUNT"},
    {"stddev", "STDDEV_SAMP"},
    {"stddev_samp", "STDDEV_SAMP"},
    {"stddev_pop", "STDDEV_POP"},
    {"var", "VAR_SAMP"},
    {"var_samp", "VAR_SAMP"},
    {"var_pop", "VAR_POP"},
    {"corr", "CORR"},
    {"covar", "COVAR_SAMP"},
    {"covar_samp", "COVAR_SAMP"},
    {"covar_pop", "COVAR_POP"},
};
constexpr Choices<Op> rank_functions = {
    {"row_number", "ROW_NUMBER"},     {"rank", "RANK"},           {"dense_rank", "DENSE_RANK"}, {"ntile", "NTILE"},
    {"percent_rank", "PERCENT_RANK"}, {"cume_dist", "CUME_DIST"},
};
constexpr Choices<Op> value_functions = {
    {"first_value", "FIRST_VALUE"},
    {"last_value", "LAST_VALUE"},
    {"nth_value", "NTH_VALUE"},
};
constexpr Choices<Calculation> calculations = {
    {"value", Calculation::Value},
    {"delta", Calculation::Delta},
    {"ratio", Calculation::Ratio},
    {"percent_change", Calculation::PercentChange},
};
constexpr Choices<Window::Partition> partitions = {
    {"query_dimensions", Window::Partition::OtherGroups},
    {"query_dimensions_except", Window::Partition::OtherGroups},
    {"time_bucket", Window::Partition::TimeBucket},
    {"none", Window::Partition::None},
};

/// Whether `value` says `second` and not `first`.
bool says(const Json& value, std::string_view key, std::string_view first, std::string_view second, bool by_default) {
  return value.is_null() ? by_default : choice<bool>(value, key, {{first, false}, {second, true}});
}

class WindowReader {
 public:
  WindowReader(MetricScope& scope, Metric& metric, const Expr* base)
      : scope_(scope),
        draft_(scope.draft),
        metric_(metric),
        arguments_{base},
        empty_value_(metric.fill ? metric.fill : empty_value_of(draft_.model, *base, draft_.build)) {}

  const Expr* read(const Json& window) {
    const std::string_view type = window["type"].text();
    if (type == "pop" || (type.empty() && window.find("offset"))) return offset(window);
    if (type == "rolling" || type == "cumulative") {
      known(window, type == "rolling" ? "type base function periods require_full_window" : "type base function reset");
      if (type == "rolling") required(window, "periods");
      return frame(window);
    }
    for (const std::string_view family : {"frame", "rank", "value"}) {
      const Json* form = window.find(family);
      if (!form) continue;
      known(window, fmt::format("base {}", family));
      if (family != "frame") return ranking(*form, family == "rank");
      known(*form, "function preceding second reset require_full_window order partition units scope");
      if (!form->find("scope") && !form->find("preceding")) required(*form, "preceding");
      return frame(*form);
    }
    throw Error("unsupported_metric", fmt::format("Steelyard can't compute the window {}.", excerpt(window.dump())),
                "The forms are pop, rolling, cumulative, offset, frame, rank and value.")
        .at_line(window.line());
  }

 private:
  static void known(const Json& form, std::string_view keys) { check_keys(form, keys, "unsupported_metric"); }

  const Expr* offset(const Json& window) {
    known(window, "type base offset calculation");
    Offset offset;
    if (const Json& distance = required(window, "offset"); distance.is_object()) {
      known(distance, "count granularity direction");
      offset.count = count(distance["count"].is_null() ? Json(1) : distance["count"], "count", 1);
      offset.unit = period_of(draft_.model, required(distance, "granularity"), "granularity").grain;
      offset.is_forward = says(distance["direction"], "direction", "back", "forward", false);
    } else if (const std::optional<Duration> duration = Duration::parse(distance.text())) {
      offset.count = {duration->count};
      offset.unit = duration->unit;
    } else {
      refuse_setting(distance, "offset", "a length of time, such as 1 month");
    }
    if (const Json* calculation = window.find("calculation")) {
      offset.calculation = choice(*calculation, "calculation", calculations);
    }
    return scope_.derive({offset, empty_value_}, arguments_);
  }

  const Expr* frame(const Json& form) {
    Window window{.function = choice(required(form, "function"), "function", frame_functions)};
    if (window.has_second_input()) {
      arguments_.push_back(scope_.metric_named(required(form, "second"), "second"));
    } else if (form.find("second")) {
      refuse_kind(form["function"], "With `second`, `function`", "corr, covar_pop or covar_samp");
    }
    if (says(form["scope"], "scope", "frame", "partition", false)) window.frame = Window::Frame::WholePartition;
    if (const Json* periods = form.find("periods")) window.periods = count(*periods, "periods", 1);
    if (const Json* preceding = form.find("preceding"); preceding && preceding->text() != "unbounded") {
      window.preceding = count(*preceding, "preceding", 0);
    }
    if (!form["reset"].is_null()) window.reset = period_of(draft_.model, form["reset"], "reset");
    window.includes_ties = says(form["units"], "units", "rows", "range", false);
    window.needs_full_frame = flag(form["require_full_window"], "require_full_window", false);
    const bool is_bounded = window.periods || window.preceding;
    if (is_bounded ? window.includes_ties || window.frame == Window::Frame::WholePartition : window.needs_full_frame) {
      refuse_kind(form, "A frame",
                  "bounded for `require_full_window`, and unbounded for `units: range` or `scope: partition`");
    }
    warn_of_summed_distinct(window, form);
    return finish(window, form);
  }

  const Expr* ranking(const Json& form, bool is_rank) {
    known(form, is_rank ? "function buckets order partition" : "function n order partition");
    const Json& function = required(form, "function");
    Window window{.function = is_rank ? choice(function, "function", rank_functions)
                                      : choice(function, "function", value_functions),
                  .frame = is_rank ? Window::Frame::Ranking : Window::Frame::WholePartition,
                  .partition = is_rank ? Window::Partition::None : Window::Partition::OtherGroups,
                  .is_by_time = !is_rank};
    const std::string_view key = is_rank ? "buckets" : "n";
    if (window.function == "NTILE" || window.function == "NTH_VALUE") window.n = count(required(form, key), key, 1);
    return finish(window, form);
  }

  const Expr* finish(Window window, const Json& form) {
    const Json& order = form["order"];
    const Json& partition = form["partition"];
    known(order, "by direction");
    known(partition, "mode exclude");
    window.is_by_time = says(order.is_object() ? order["by"] : order, "by", "value", "time", window.is_by_time);
    window.is_descending = says(order["direction"], "direction", "asc", "desc", !window.is_by_time);
    if (const Json& mode = partition.is_object() ? partition["mode"] : partition; !mode.is_null()) {
      window.partition = choice(mode, "mode", partitions);
    }
    arguments_.append_range(
        std::span<const Expr* const>(base_and_fields(scope_, nullptr, partition["exclude"], "exclude")).subspan(1));
    metric_.is_relative |=
        !window.is_over_time() || window.partition != Window::Partition::OtherGroups || partition.find("exclude");
    return scope_.derive({window, empty_value_}, arguments_);
  }

  Count count(const Json& value, std::string_view key, std::int64_t least) {
    if (const Json* name = value.find("param")) return {.parameter = draft_.parameter(metric_, name->text())};
    const std::int64_t number = value.integer().value_or(-1);
    if (number < least || number > max_window_count) {
      refuse_setting(value, key, fmt::format("a whole number from {} to {}", least, max_window_count));
    }
    return {number};
  }

  void warn_of_summed_distinct(const Window& window, const Json& form) {
    const Expr& base = definition_of(draft_.model, *arguments_[0]);
    if (window.function != "SUM" || !base.refers_to(sql::Reference::To::Measure) || !base[0].is("COUNT") ||
        !base[0].distinct) {
      return;
    }
    draft_.warn(metric_, Error("distinct_count_summed",
                               "It adds up distinct counts, so it counts a value once in each period that has it.",
                               "To count each once, use `trailing` or `to_date` in the STEELYARD extension, which "
                               "aggregate the rows themselves.")
                             .at_line(form.line()));
  }

  MetricScope& scope_;
  Draft& draft_;
  Metric& metric_;
  sql::ExprList arguments_;
  const Expr* empty_value_;
};

}  // namespace

const Expr* read_window(MetricScope& scope, Metric& metric, const Expr* base, const Json& window) {
  return WindowReader(scope, metric, base).read(window);
}

}  // namespace steelyard
