// Apache Doris 2.1 and later, from which StarRocks was forked.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {

Dialect doris() {
  Dialect dialect = starrocks();
  dialect.name = "doris";
  dialect[Type::DateTime] = {"DATETIME(6)", "CAST(", " AS DATETIME(6))"};
  dialect.differs({
      {"SERIES", refused},
      {"PERCENTILE_CONT", {"PERCENTILE({*})"}},
      {"DATE_TRUNC", {"DATE_TRUNC({1}, '{0}')"}, "year quarter month week hour minute second"},
      {"TO_TIMESTAMP", {"CAST(STR_TO_DATE({*}) AS DATETIME(6))"}},
  });
  return dialect;
}

}  // namespace steelyard::sql
