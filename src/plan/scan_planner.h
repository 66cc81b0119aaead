// Joins a home to all that a question groups and filters by. `metric` is the one that the scan is for, to be named in
// errors.
#pragma once

#include "plan/time.h"

namespace steelyard {

/// Fills in the groups and filters of a new scan.
void plan_scan(Scan& scan, const BoundQuery& query, const Context& context, std::string_view metric);

/// An expression of the question, as SQL over the scan's joins. A time with a zone is read in the question's.
const sql::Expr* place(const sql::Expr* expr, Scan& scan, const BoundQuery& query, const Context& context,
                       std::string_view metric);
/// `source` is a reference to a field or to metric_time.
PlacedField place_field(const sql::Expr& source, Scan& scan, const BoundQuery& query, const Context& context,
                        std::string_view metric);

}  // namespace steelyard
