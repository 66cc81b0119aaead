#include "plan/counting.h"

#include <fmt/format.h>

#include "sql/nulls.h"

namespace steelyard {
namespace {

using sql::Expr;
using NodeId = JoinTree::NodeId;

/// A node beyond a fan-out that one of `exprs` reads; 0 if there is none.
NodeId read_beyond_fan_out(sql::Exprs exprs, const JoinTree& joins) {
  NodeId found = 0;
  for (const Expr* expr : exprs) {
    sql::for_each(*expr, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Column && joins.nodes()[joins.node_of(part)].fan_out != 0)
        found = joins.node_of(part);
    });
  }
  return found;
}

void claim_keys(Plan& plan, const Scan& scan, const Model& model) {
  const auto claim = [&](DatasetId dataset, const Key& key) {
    const auto is_same = [&](const KeyClaim& other) { return *other.key == key; };
    if (std::ranges::none_of(plan.keys, is_same)) plan.keys.push_back({dataset, &key});
  };
  for (const JoinTree::Node& node : std::span(scan.joins.nodes()).subspan(1)) {
    const Relationship& relationship = model[node.step.relationship];
    claim(relationship.to, relationship.to_columns);
    if (!node.step.is_up && relationship.is_one_to_one) claim(relationship.from, relationship.from_columns);
    if (node.fan_out != 0 && !model[scan.home()].keys.empty()) claim(scan.home(), model[scan.home()].keys.front());
  }
}

/// Whether the far side of each fan-out can be filtered and grouped alone. It can't where a filter spans both sides,
/// or would keep a home row for having no match.
bool can_reduce_first(const Scan& scan) {
  std::vector<NodeId> filtered;
  std::vector<NodeId> needing_a_match;
  for (const Expr* filter : scan.filters) {
    const std::optional<NodeId> fan_out = fan_out_of(*filter, scan.joins);
    if (!fan_out) return false;
    if (*fan_out != 0) add_once(filtered, *fan_out);
    if (*fan_out != 0 && sql::rejects_padding(*filter)) add_once(needing_a_match, *fan_out);
  }
  return filtered.size() == needing_a_match.size();
}

}  // namespace

bool is_safe_under_overlap(const Expr& aggregate) {
  return aggregate.is("COUNT") || aggregate.is("APPROX_COUNT_DISTINCT") || aggregate.is("MIN") || aggregate.is("MAX");
}

std::optional<NodeId> fan_out_of(const Expr& expr, const JoinTree& joins) {
  std::optional<NodeId> common;
  const bool is_mixed = sql::any_of(expr, [&](const Expr& part) {
    if (part.kind != Expr::Kind::Column) return false;
    const NodeId fan_out = joins.nodes()[joins.node_of(part)].fan_out;
    return std::exchange(common, fan_out).value_or(fan_out) != fan_out;
  });
  return is_mixed ? std::nullopt : std::optional(common.value_or(0));
}

void plan_counting(Plan& plan, std::size_t index, const BoundQuery& query, const Context& context) {
  const Model& model = context.model;
  Scan& scan = plan.scans[index];
  claim_keys(plan, scan, model);
  const std::vector<JoinTree::Node>& nodes = scan.joins.nodes();
  if (std::ranges::none_of(nodes, &JoinTree::Node::fan_out)) return;

  const PlannedMeasure* unsafe = nullptr;
  bool minds_duplicates = false;
  for (const PlannedMeasure& measure : plan.measures) {
    if (measure.scan != index) continue;
    if (!unsafe && !is_safe_under_overlap(*measure.call)) unsafe = &measure;
    minds_duplicates |= !ignores_duplicates(*measure.call);
  }

  const std::string_view home = model[scan.home()].name;
  const bool has_measures = std::ranges::contains(plan.measures, index, &PlannedMeasure::scan);
  if (const NodeId grouped = read_beyond_fan_out(scan.groups, scan.joins); grouped != 0 && has_measures) {
    const std::string overlap =
        fmt::format("One row of {} can be in several groups by {}, so the groups don't add up to the total.", home,
                    model[nodes[grouped].dataset].name);
    if (unsafe && !query.allow_overlap) {
      throw Error("fan_out_risk",
                  fmt::format("'{}' would be counted more than once. {}", model[unsafe->metric].name, overlap),
                  "Group by something else, or accept that with `allow_overlap`.")
          .with_mend(Assignment{"allow_overlap", true});
    }
    add_once(plan.warnings, {"groups_overlap", overlap});
  }
  if (const NodeId filtered = read_beyond_fan_out(scan.filters, scan.joins); filtered != 0) {
    const std::string_view many = model[nodes[nodes[filtered].fan_out].dataset].name;
    add_once(plan.assumptions,
             fmt::format("The filter keeps each row of {} that matches with at least one row of {}.", home, many));
    if (unsafe) {
      add_once(plan.warnings,
               {"whole_rows_counted",
                fmt::format("'{}' counts each kept row of {} whole, not just the part that matches in {}.",
                            model[unsafe->metric].name, home, many)});
    }
  }
  if (minds_duplicates) scan.counting = can_reduce_first(scan) ? Counting::ReducingFirst : Counting::Deduplicating;
}

}  // namespace steelyard
