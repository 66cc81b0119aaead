// A question for the records behind a number.
#pragma once

#include "query/bound_query.h"

namespace steelyard {

/// The rows of one dataset: the one named, else the home of the query's metrics, else that of the first field. The
/// query's groups are the fields to show; with none, all of the dataset's are. Metrics keep only the rows that they
/// count.
BoundQuery bind_selection(Query query, std::string_view dataset, const Access& access, sql::Builder& build);

}  // namespace steelyard
