#include "plan/scan_lowering.h"

#include "plan/counting.h"
#include "plan/periods.h"
#include "plan/relations.h"
#include "plan/tables.h"

namespace steelyard {
namespace {

using sql::Expr;
using NodeId = JoinTree::NodeId;

class ScanLowering {
 public:
  ScanLowering(Plan& plan, std::size_t index, const Context& context)
      : plan_(plan),
        scan_(plan.scans[index]),
        joins_(scan_.joins),
        tables_(context.tables),
        build_(context.build),
        relation_{.groups = scan_.groups, .aggregates = !plan.lists_records} {
    for (const Slot& slot : plan.slots) relation_.values.push_back(slot.scan == index ? slot.value : nullptr);
  }

  Relation lower() {
    const Expr* row_number = nullptr;
    if (scan_.counting == Counting::Deduplicating) {
      // The home's key won't do: rows whose key is NULL each count too.
      row_number =
          joins_.compute(0, build_.call("OVER", {build_.call("ROW_NUMBER", {}), build_.call("CLAUSES", {})}), "row");
    }
    relation_.select = joined_rows(0);
    if (row_number) deduplicate(row_number);
    return std::move(relation_);
  }

 private:
  bool reduces() const { return scan_.counting == Counting::ReducingFirst; }

  /// The filtered joins from `root`, which is the home or a fan-out that is reduced on its own.
  sql::Select joined_rows(NodeId root) {
    sql::Select select = select_from(tables_.rows_of(joins_, root));
    for (NodeId id = root + 1; id < joins_.nodes().size(); ++id) {
      const JoinTree::Node& node = joins_.nodes()[id];
      if (!reduces() || node.fan_out == root) {
        Tables::Rows rows = tables_.rows_of(joins_, id);
        select.joins.push_back(join(node, std::move(rows.table), node.far, node.is_inner()));
        select.joins.back().on.append_range(node.conditions);
        select.joins.back().on.append_range(rows.conditions);
        if (select.joins.back().on.empty()) select.joins.back().kind = sql::Join::Kind::Cross;
      } else if (root == 0 && node.fan_out == id) {
        select.joins.push_back(reduced_join(id));
      }
    }
    if (scan_.series) cross_join(select, series(scan_.series, build_));
    for (const Expr* filter : scan_.filters) {
      if (!reduces() || fan_out_of(*filter, joins_) == root) select.where.push_back(filter);
    }
    return select;
  }

  sql::Join join(const JoinTree::Node& node, sql::Table table, sql::Exprs far, bool is_inner) {
    sql::Join join{is_inner ? sql::Join::Kind::Inner : sql::Join::Kind::Left, std::move(table)};
    for (std::size_t i = 0; i < far.size(); ++i) join.on.push_back(build_.call("=", {node.near[i], far[i]}));
    return join;
  }

  /// Joins the distinct keys and groups beyond a fan-out, which meet a home row at most once in a group.
  sql::Join reduced_join(NodeId root) {
    const JoinTree::Node& node = joins_.nodes()[root];
    Projection reduced{joined_rows(root), node.alias};
    for (std::size_t i = 0; i < scan_.groups.size(); ++i) {
      if (fan_out_of(*scan_.groups[i], joins_) == root) {
        relation_.groups[i] = add(reduced, scan_.groups[i], plan_.group_names[i]);
      }
    }
    sql::ExprList keys;
    for (const Expr* key : node.far) {
      keys.push_back(add(reduced, key, key->kind == Expr::Kind::Column ? key->text : "join_key"));
    }

    bool needs_match =
        std::ranges::any_of(scan_.filters, [&](const Expr* filter) { return fan_out_of(*filter, joins_) == root; });
    for (NodeId id = root; id < joins_.nodes().size(); ++id) {
      needs_match |= joins_.nodes()[id].fan_out == root && joins_.nodes()[id].is_inner();
    }
    return join(node, distinct_rows(std::move(reduced)), keys, needs_match);
  }

  /// Aggregates the distinct combinations of a home row, a group and that row's inputs.
  void deduplicate(const Expr* row_number) {
    Projection once{std::move(relation_.select), joins_.nodes().front().alias};
    for (std::size_t i = 0; i < scan_.groups.size(); ++i) {
      relation_.groups[i] = add(once, scan_.groups[i], plan_.group_names[i]);
    }
    add(once, row_number, row_number->text);
    for (const Expr*& measure : relation_.values) {
      if (!measure || (*measure)[0].kind == Expr::Kind::Keyword) continue;
      const Expr& input = (*measure)[0];
      sql::ExprList arguments(measure->arguments.begin(), measure->arguments.end());
      arguments[0] = add(once, &input, input.kind == Expr::Kind::Column ? input.text : "input");
      measure = build_.rebuild(*measure, arguments);
    }
    relation_.select = select_from({distinct_rows(std::move(once))});
  }

  /// A subquery whose columns are being chosen.
  struct Projection {
    sql::Select select;
    std::string_view alias;
    UniqueNames names;
  };

  /// Returns the new column, as seen from outside.
  const Expr* add(Projection& projection, const Expr* value, std::string_view name) {
    projection.select.columns.push_back({value, projection.names.claim(name, build_)});
    return build_.column(projection.alias, {projection.select.columns.back().name}, value->type);
  }

  static sql::Table distinct_rows(Projection projection) {
    projection.select.distinct = true;
    return subquery(std::move(projection.select), projection.alias);
  }

  const Plan& plan_;
  Scan& scan_;
  JoinTree& joins_;
  Tables& tables_;
  sql::Builder& build_;
  Relation relation_;
};

}  // namespace

Relation lower_scan(Plan& plan, std::size_t index, const Context& context) {
  return ScanLowering(plan, index, context).lower();
}

}  // namespace steelyard
