// What nearly every warehouse needs in order to mean what DuckDB means.
#include "sql/dialects/dialects.h"

namespace steelyard::sql {

Dialect common() {
  using enum Precedence;
  Dialect dialect;
  dialect.adapts(cast_to_text, {"||"});
  dialect.adapts(cast_to_timestamp,
                 {"DATE_PART", "DATE_TRUNC", "DATEADD", "TO_CHAR", "FROM_UTC", "TO_UTC", "AS_ZONED"});
  dialect.adapts(count_forward, {"LEFT", "RIGHT", "SUBSTRING"});
  dialect.adapts(drop_group_zero, {"REGEXP_EXTRACT"});
  dialect.differs({
      {"ILIKE", like_in_lower_case},
      {"REGEXP_FULL_MATCH", anchor_pattern},
      {"DATEDIFF", count_boundaries},
      {"MEDIAN", as_percentile},
      {"APPROX_PERCENTILE", as_percentile},
      {"STARTSWITH", {"LEFT({0}, LENGTH({1})) = {1}", Comparison}},
      {"ENDSWITH", {"RIGHT({0}, LENGTH({1})) = {1}", Comparison}},
  });
  dialect.refuses({"SPLIT_PART"}, without_plain_index);
  return dialect;
}

}  // namespace steelyard::sql
