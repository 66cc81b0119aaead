// The handlers of the `metrics` and `analysis` toolsets, and of the operations that go with them.
#pragma once

#include "service/operation.h"

namespace steelyard {

// catalog.cpp
Json list_metrics(const Call& call);
Json list_dimensions(const Call& call);
Json list_datasets(const Call& call);
Json describe_metric(const Call& call);
Json get_capabilities(const Call& call);

// connections.cpp
Json list_connections(const Call& call);
/// The same list, with what came of running a query on each. `ok` is false if any failed.
Json check_connections(const Call& call);

// queries.cpp
Json compile_sql(const Call& call);
Json explain_query(const Call& call);
Json prepare_query(const Call& call);
Json run_query(const Call& call);
Json rehearse_run_query(const Call& call);
Json select_rows(const Call& call);
Json rehearse_select_rows(const Call& call);

// attribution.cpp
Json attribute_metric(const Call& call);
Json rehearse_attribute_metric(const Call& call);

// resolution.cpp
Json resolve_query(const Call& call);

// rollups.cpp
Json rollup_sql(const Call& call);

}  // namespace steelyard
