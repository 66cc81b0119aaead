// The `database` toolset: a warehouse's own tables, raw SQL, and the search of what a team knows.
#pragma once

#include <vector>

#include "service/operation.h"

namespace steelyard {

std::vector<Operation> database_operations();

Json list_tables(const Call& call);
Json describe_table(const Call& call);
Json search_table(const Call& call);
Json read_query(const Call& call);
Json rehearse_read_query(const Call& call);

Json search_metrics(const Call& call);
Json search_reference_sql(const Call& call);
Json search_document(const Call& call);

}  // namespace steelyard
