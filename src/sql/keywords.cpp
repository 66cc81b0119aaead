#include "sql/keywords.h"

#include "base/names.h"
#include "base/text.h"

namespace steelyard::sql {
namespace {

constexpr std::string_view reserved_words =
    "all analyse analyze and anti any array as asc asof asymmetric at authorization between bigint binary bit "
    "boolean both by case cast char character check coalesce collate collation column columns concurrently "
    "constraint create cross current_catalog current_date current_role current_schema current_time "
    "current_timestamp current_user dec decimal default deferrable desc describe distinct do else end except exists "
    "extract false fetch float for foreign freeze from full generated glob grant group grouping grouping_id having "
    "ilike in initially inner inout int integer intersect interval into is isnull join lambda lateral leading left "
    "like limit localtime localtimestamp map national natural nchar none not notnull null nullif numeric offset on "
    "only or order out outer overlaps overlay pivot pivot_longer pivot_wider placing position positional precision "
    "primary qualify real references returning right row select semi session_user setof show similar smallint some "
    "struct substring summarize symmetric table tablesample then time timestamp to trailing treat trim true "
    "try_cast union unique unpack unpivot user using values varchar variadic verbose when where window with "
    "xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize "
    "xmltable ";

}  // namespace

bool is_reserved(std::string_view word) {
  static const std::vector<std::string_view> words = split(reserved_words, " ");
  static const NameSet reserved(words.begin(), words.end());
  return reserved.contains(word);
}

}  // namespace steelyard::sql
