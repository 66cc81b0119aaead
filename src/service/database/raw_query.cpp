// The operation that runs a caller's own SQL.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "service/answering.h"
#include "service/database/database.h"
#include "warehouse/read_only.h"

namespace steelyard {
namespace {

constexpr std::size_t max_raw_sql_bytes = std::size_t{1} << 20;
/// The lexer of PostgreSQL and DuckDB reads the rest of a run again for each `/**/` or `+` in it, and can't be stopped.
constexpr std::ptrdiff_t max_symbols_in_run = 500;

bool has_long_run_of_symbols(std::string_view sql) {
  const auto is_symbol = [](char c) { return std::string_view("+-*/<>=~!@#%^&|`?").contains(c); };
  return !std::ranges::search_n(sql, max_symbols_in_run + 1, true, {}, is_symbol).empty();
}

std::string_view checked_sql(const Call& call) {
  const std::string_view sql = trim(call.text("sql"));
  if (sql.empty()) throw Error("invalid_query", "`sql` is empty.");
  if (sql.size() > max_raw_sql_bytes) throw Error("invalid_query", "`sql` is longer than 1 MiB.");
  if (has_long_run_of_symbols(sql)) {
    throw Error("invalid_query", fmt::format("`sql` has over {} operator characters in a row.", max_symbols_in_run));
  }
  call.warehouse().check_raw(sql);
  return sql;
}

/// A driver's hints speak of a model's datasets and fields, and this query has none.
void reword_for_raw_sql(Error& error) {
  if (error.message == not_one_select().message) error.code = "forbidden";
  if (error.hint == not_one_select().hint) {
    error.hint = "Send one query that only reads, and starts with SELECT or WITH.";
  } else if (error.hint.contains("`source`") || error.hint.contains("`expression`")) {
    error.hint = "list_tables and describe_table show what there is.";
  }
}

}  // namespace

Json read_query(const Call& call) {
  const std::string_view sql = checked_sql(call);
  try {
    return result_of_rows(
        call, [&](RowSink& sink) { Session(call.engine, call.warehouse(), call.supervision).run_raw(sql, sink); });
  } catch (Error& error) {
    reword_for_raw_sql(error);
    throw;
  }
}

Json rehearse_read_query(const Call& call) {
  return checked_sql(call);
}

}  // namespace steelyard
