// Reads the settings that derive a metric from a base. Each returns the new expression. Private to this stage.
#pragma once

#include "model/metric_scope.h"

namespace steelyard {

/// DATUS's `derive`, which names its own base.
const sql::Expr* read_derive(MetricScope& scope, Metric& metric, const Json& derive);
/// DATUS's `window`.
const sql::Expr* read_window(MetricScope& scope, Metric& metric, const sql::Expr* base, const Json& window);

// Our own.
const sql::Expr* read_conversion(MetricScope& scope, Metric& metric, const sql::Expr* base, const Json& conversion);
const sql::Expr* read_balance(MetricScope& scope, const sql::Expr* base, const Json& balance);
/// `trailing`, `to_date` and `offset`, which stand among the metric's `settings` themselves.
const sql::Expr* read_span(MetricScope& scope, Metric& metric, const sql::Expr* base, const Json& settings);
const sql::Expr* read_share(MetricScope& scope, Metric& metric, const sql::Expr* base, const Json& share);

/// `base`, and then the fields that `names` lists.
sql::ExprList base_and_fields(MetricScope& scope, const sql::Expr* base, const Json& names, std::string_view key);

}  // namespace steelyard
