// GaussDB, which grew from PostgreSQL 9.2. The SQL holds in its Oracle mode too, where a DATE has a time of day.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {

Dialect gaussdb() {
  Dialect dialect = hologres();
  dialect.name = "gaussdb";
  dialect.names.reserved = Keywords::Oracle;
  dialect.strings.empty_is_null = true;
  dialect.differs({
      {"||", {"CASE WHEN {* IS NULL OR } IS NULL THEN NULL ELSE {* || } END"}},
      {"CAST", {"CAST(DATE_TRUNC('day', CAST({0} AS TIMESTAMP)) AS DATE)"}, "Date"},
      {"DATEDIFF", count_boundaries},
      {"SERIES", series_from_digits},
  });
  dialect.refuses({"OVER"}, with_range_offset);
  return dialect;
}

}  // namespace steelyard::sql
