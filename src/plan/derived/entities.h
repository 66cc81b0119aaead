// Metrics as values of a row: a customer's lifetime revenue, or whether a visit led to an order.
#pragma once

#include "plan/join_tree.h"

namespace steelyard {

/// `reference` is a PerEntity or a Conversion in the model's expression over the rows of `node`.
const sql::Expr* entity_value(JoinTree& joins, JoinTree::NodeId node, const sql::Expr& reference,
                              const Context& context);

}  // namespace steelyard
