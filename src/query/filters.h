// Binds a query's filters, and sorts their terms into those on rows and those on the result.
#pragma once

#include "query/bound_query.h"

namespace steelyard {

/// The groups and metrics of `bound` must be in place.
void bind_filters(const Query& query, const Access& access, sql::Builder& build, BoundQuery& bound);

/// The condition that one item of `filters` states about `subject`.
const sql::Expr* structured_condition(const Query::Filter& filter, const sql::Expr* subject, sql::Builder& build);

/// `name` as an expression must write it.
std::string in_quotes_where_needed(std::string_view name);

}  // namespace steelyard
