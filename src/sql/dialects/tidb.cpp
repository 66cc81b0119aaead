// TiDB 7.5 and later.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {
namespace {

constexpr Circumstance with_groups("with anything but plain text for a replacement", [](const Expr& call) {
  return !is_literal(call[2]) || call[2].text.find_first_of(R"(\$)") != std::string_view::npos;
});

}  // namespace

Dialect tidb() {
  Dialect dialect = mysql();
  dialect.name = "tidb";
  dialect.differs({
      {"SERIES", refused},
      {"REGEXP_REPLACE", refused, with_groups},
  });
  return dialect;
}

}  // namespace steelyard::sql
