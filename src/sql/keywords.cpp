#include "sql/keywords.h"

#include <array>
#include <utility>

#include "base/names.h"
#include "base/text.h"

namespace steelyard::sql {
namespace {

/// DuckDB's and PostgreSQL's.
constexpr std::string_view common_words =
    "all analyse analyze and anti any array as asc asof asymmetric at authorization between bigint binary bit boolean "
    "both by case cast char character check coalesce collate collation column columns concurrently constraint create "
    "cross current_catalog current_date current_role current_schema current_time current_timestamp current_user dec "
    "decimal default deferrable desc describe distinct do else end except exists extract false fetch float for "
    "foreign freeze from full generated glob grant group grouping grouping_id having ilike in initially inner inout "
    "int integer intersect interval into is isnull join lambda lateral leading left like limit localtime "
    "localtimestamp map national natural nchar none not notnull null nullif numeric offset on only or order out outer "
    "overlaps overlay pivot pivot_longer pivot_wider placing position positional precision primary qualify real "
    "references returning right row select semi session_user setof show similar smallint some struct substring "
    "summarize symmetric system_user table tablesample then time timestamp to trailing treat trim true try_cast union "
    "unique unpack unpivot user using values varchar variadic verbose when where window with xmlattributes xmlconcat "
    "xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable ";

constexpr std::string_view sqlite_words =
    "add alter autoincrement commit delete drop escape index indexed insert nothing raise recursive set transaction "
    "update ";

constexpr std::string_view redshift_words =
    "aes128 aes256 allowoverwrite az64 backup blanksasnull bytedict bzip2 credentials current_user_id deflate defrag "
    "delta delta32k disable emptyasnull enable encode encrypt encryption explicit globaldict256 globaldict64k gzip "
    "identity ignore lun luns lzo lzop minus mostly16 mostly32 mostly8 new nulls off offline oid old open parallel "
    "partition percent permissions raw readratio recover rejectlog resort respect restore snapshot sysdate system tag "
    "tdes text255 text32k top truncatecolumns type unnest wallet without ";

/// With TiDB's.
constexpr std::string_view mysql_words =
    "accessible add alter asensitive before blob call cascade change condition continue convert cube cume_dist cursor "
    "database databases day_hour day_microsecond day_minute day_second declare delayed delete dense_rank "
    "deterministic distinctrow div double drop dual each elseif empty enclosed escaped exit explain external "
    "first_value float4 float8 force fulltext function get groups high_priority hour_microsecond hour_minute "
    "hour_second if ignore index infile insensitive insert int1 int2 int3 int4 int8 io_after_gtids io_before_gtids "
    "iterate json_table key keys kill lag last_value lead leave library linear lines load lock long longblob longtext "
    "loop low_priority manual master_bind master_ssl_verify_server_cert match maxvalue mediumblob mediumint "
    "mediumtext middleint minute_microsecond minute_second mod modifies no_write_to_binlog nth_value ntile of "
    "optimize optimizer_costs option optionally outfile over parallel partition percent_rank procedure purge range "
    "rank read read_write reads recursive regexp release rename repeat replace require resignal restrict return "
    "revoke rlike row_number rows schema schemas second_microsecond sensitive separator set sets signal spatial "
    "specific sql sql_big_result sql_calc_found_rows sql_small_result sqlexception sqlstate sqlwarning ssl starting "
    "stats_extended stored straight_join system terminated tidb_current_tso tinyblob tinyint tinytext trigger undo "
    "unlock unsigned until update usage use utc_date utc_time utc_timestamp varbinary varcharacter varying virtual "
    "while write xor year_month zerofill ";

/// With those of GaussDB, which took many from it.
constexpr std::string_view oracle_words =
    "access add alter audit authid buckets cluster comment compact compress connect current date delete deltamerge "
    "drop excluded exclusive fenced file groupparent hdfsdirectory identified immediate increment index initial "
    "insert internal less level lock long maxextents maxvalue minus mlslabel mode modify nlssort noaudit nocompress "
    "nocycle nowait number of offline online option pctfree performance plan prior procedure public raw recyclebin "
    "reject rename resource revoke rowid rownum rows session set share shrink size start successful synonym sysdate "
    "systimestamp trigger uid update validate varchar2 verify view whenever ";

/// Those of BigQuery, ClickHouse, Snowflake, Spark and Trino.
constexpr std::string_view other_words =
    "account alter assert_rows_modified connect connection contains cube current current_path database deallocate "
    "define delete drop enum escape exclude execute filter final following format global graph_table groups gscluster "
    "hash if ignore increment inf infinity insert issue json_array json_exists json_object json_query json_table "
    "json_value listagg lookup match_condition match_recognize merge minus nan new no normalize nulls of organization "
    "over partition paste preceding prepare prewhere proto range recursive regexp respect revoke rlike rollup rows "
    "sample schema set settings skip start top trigger uescape unbounded unknown unnest update view whenever within ";

const NameSet& set_of(Keywords keywords) {
  static constexpr std::array lists = {common_words, sqlite_words, redshift_words,
                                       mysql_words,  oracle_words, other_words};
  static const auto sets = [] {
    std::array<NameSet, lists.size()> all;
    for (std::size_t i = 0; i < lists.size(); ++i) all[i].insert_range(split(lists[i], " "));
    return all;
  }();
  return sets[std::to_underlying(keywords)];
}

}  // namespace

bool is_reserved(std::string_view word, Keywords keywords) {
  if (keywords == Keywords::EveryWord || set_of(Keywords::Common).contains(word)) return true;
  return keywords != Keywords::Common && set_of(keywords).contains(word);
}

}  // namespace steelyard::sql
