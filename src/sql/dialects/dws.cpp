// GaussDB(DWS), which differs from GaussDB in nothing that we print.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {

Dialect dws() {
  Dialect dialect = gaussdb();
  dialect.name = "dws";
  return dialect;
}

}  // namespace steelyard::sql
