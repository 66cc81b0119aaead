// Databricks SQL, which differs from Spark in nothing that we print.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {

Dialect databricks() {
  Dialect dialect = spark();
  dialect.name = "databricks";
  return dialect;
}

}  // namespace steelyard::sql
