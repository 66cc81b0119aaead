// Puts values in the place of `:name` parameters.
#pragma once

#include <functional>
#include <string_view>

#include "base/json.h"
#include "sql/expression.h"

namespace steelyard::sql {

/// Gives a scalar or a list of them, which must outlive the tree. Refuses by throwing.
using ParameterValues = std::function<const Json&(const Expr& parameter)>;

/// A list spreads over the IN (...) that holds its parameter, and is refused anywhere else.
const Expr* with_parameters(const Expr* expr, const ParameterValues& value_of, Builder& build);

}  // namespace steelyard::sql
