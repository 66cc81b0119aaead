// Where the rows of a question with no metric come from.
#pragma once

#include "query/bound_query.h"

namespace steelyard {

/// The one that it names, else the one grouped dataset that reaches the others by up steps.
DatasetId listed_dataset(const BoundQuery& query, const Model& model);

}  // namespace steelyard
