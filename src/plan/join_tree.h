// The joins outward from one home. Paths that begin with the same steps share them.
#pragma once

#include <cstddef>
#include <vector>

#include "model/paths.h"
#include "plan/context.h"
#include "sql/select.h"

namespace steelyard {

inline constexpr std::size_t max_joins = 200;

class JoinTree {
 public:
  /// The home is node 0, and a node comes after its parent.
  using NodeId = std::size_t;

  struct Node {
    DatasetId dataset{};
    std::string_view alias;
    NodeId parent = 0;
    Step step;
    /// The first node on the way here at which one row can become several; 0 if there is none.
    NodeId fan_out = 0;
    /// The join's columns, in pairs: the parent's and this node's.
    sql::ExprList near;
    sql::ExprList far;
    /// Columns added to the dataset's rows before the join. Each may read the earlier ones.
    std::vector<sql::Output> computed;
  };

  JoinTree(const Context& context, DatasetId home);

  const std::vector<Node>& nodes() const { return nodes_; }
  bool is_inner(NodeId node) const { return node != 0 && context_->model[nodes_[node].step.relationship].is_inner; }
  /// The node whose column this is.
  NodeId node_of(const sql::Expr& column) const;

  /// The node at the end of `path`. Adds the joins that are missing.
  NodeId follow(NodeId from, const Path& path);
  /// The SQL for a field of the node's dataset. It is NULL where the node has no row.
  const sql::Expr* value(NodeId node, FieldId field);
  /// The SQL for an expression that the model wrote over the node's rows. Its joins are the model's choice alone.
  const sql::Expr* expand(NodeId node, const sql::Expr* expr);
  /// A column that holds `value` in each of the node's rows.
  const sql::Expr* compute(NodeId node, const sql::Expr* value, std::string_view name);

 private:
  NodeId join(NodeId parent, Step step);
  const sql::Expr* has_row(NodeId node);

  const Context* context_;
  std::vector<Node> nodes_;
  UniqueNames aliases_;
};

}  // namespace steelyard
