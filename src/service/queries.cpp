// The operations that compile, explain or run a query.
#include "plan/explain.h"
#include "query/selection.h"
#include "service/answering.h"
#include "service/handlers.h"

namespace steelyard {
namespace {

/// With no rows to look at, any period that the range cuts may be shown.
void add_notes_before_running(Json& response, const Compiled& compiled) {
  const Notes& notes = compiled.compilation.planning().notes();
  std::vector<Warning> warnings = compiled.warnings_before_running();
  for (const PartialPeriod& period : notes.partial_periods) {
    if (period.is_cut_by_range) add_once(warnings, period.warning());
  }
  add_notes(response, notes.assumptions, warnings);
}

std::string sql_of(const Compilation& compilation, const Call& call) {
  compilation.require_facts();
  return compilation.sql(call.flag("pretty") ? sql::Layout::Pretty : sql::Layout::OneLine);
}

Json explanation_of(const Compiled& compiled) {
  const Compilation& compilation = compiled.compilation;
  Json response = explain(compilation.planning(), compilation.dialect());
  add_notes_before_running(response, compiled);
  response.set("columns", list_of(compilation.planning().columns())).set("sql", sql_of(compilation, compiled.call));
  return response;
}

Compiled selection(const Call& call) {
  return {call, call.engine.snapshot(), [&](const Access& access, sql::Builder& build) {
            Query query = read_query(call.arguments);
            for (const std::string_view field : read_names(call.arguments["fields"], "fields")) {
              query.group_by.push_back({read_dimension(field)});
            }
            return bind_selection(std::move(query), call.text("dataset"), access, build);
          }};
}

}  // namespace

Json compile_sql(const Call& call) {
  const Compiled compiled(call);
  const Compilation& compilation = compiled.compilation;
  Json response;
  response.set("sql", sql_of(compilation, call))
      .set("dialect", compilation.dialect().name)
      .set("columns", list_of(compilation.planning().columns()));
  add_notes_before_running(response, compiled);
  return response;
}

Json explain_query(const Call& call) {
  return explanation_of(Compiled(call));
}

Json prepare_query(const Call& call) {
  Compiled compiled(call);
  compiled.prepare();
  return explanation_of(compiled);
}

Json run_query(const Call& call) {
  call.engine.require_execution();
  return Compiled(call).answer();
}

Json rehearse_run_query(const Call& call) {
  return Compiled(call).rehearse();
}

Json select_rows(const Call& call) {
  call.engine.require_execution();
  return selection(call).answer();
}

Json rehearse_select_rows(const Call& call) {
  return selection(call).rehearse();
}

}  // namespace steelyard
