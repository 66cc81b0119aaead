// Hologres, which has the functions of PostgreSQL 11.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {

Dialect hologres() {
  Dialect dialect = postgres();
  dialect.name = "hologres";
  dialect.differs({
      {"REGEXP_EXTRACT", {"SUBSTRING({0} FROM '(' || {1} || ')')"}},
      {"REGEXP_EXTRACT", refused, "3"},
      {"REGEXP_COUNT", refused},
      {"SPLIT_PART", refused, without_plain_index},
  });
  return dialect;
}

}  // namespace steelyard::sql
