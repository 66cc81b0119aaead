// The few ways in which relations are put together.
#pragma once

#include "plan/plan.h"

namespace steelyard {

struct ColumnNames {
  Texts groups;
  Texts values;
};

/// Makes the values' names differ from each other and from the groups'.
ColumnNames distinct_names(const Texts& groups, Texts values, sql::Builder& build);

sql::Select to_select(Relation relation, const ColumnNames& names);

/// Makes a CTE of `relation`.
Stored store(Relation relation, std::string_view name, const ColumnNames& names, const Context& context);

/// One row for each group that any part has, with each value from the part that has it. UNION ALL and GROUP BY match
/// NULL with NULL on every warehouse, which no join does.
Relation merge(std::vector<Relation> parts, const ColumnNames& names, sql::Builder& build);
/// The rows of all the parts, one after another.
Relation stack(std::vector<Relation> parts, const ColumnNames& names, sql::Builder& build);

void cross_join(sql::Select& select, sql::Table table);

}  // namespace steelyard
