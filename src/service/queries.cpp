#include "service/queries.h"

#include <fmt/format.h>

#include "base/arguments.h"
#include "engine/execution.h"
#include "plan/explain.h"
#include "result/formats.h"

namespace steelyard {
namespace {

/// Bounds the memory of a result whose caller chose its `row_limit`.
constexpr std::size_t max_result_chars = std::size_t{16} << 20;
/// For the counts, and the warnings that only the rows can cause.
constexpr std::size_t reserved_chars = 800;

/// A call's query, compiled against the model of the moment.
struct Compiled {
  explicit Compiled(const Call& call)
      : snapshot(call.engine.snapshot()),
        compilation(*snapshot->model, call.caller, call.arguments,
                    call.engine.dialect_for(text_argument(call.arguments["dialect"], "dialect"),
                                            text_argument(call.arguments["connection"], "connection"))) {}

  std::shared_ptr<const Snapshot> snapshot;
  Compilation compilation;
};

void add_notes(Json& response, const Plan& plan, const std::vector<Warning>& warnings) {
  Json list;
  for (const auto& [code, message] : warnings) list.push(Json::object({{"code", code}, {"message", message}}));
  response.set_unless_blank("assumptions", plan.assumptions).set_unless_blank("warnings", std::move(list));
}

/// With no rows to look at, any period that the range cuts may be shown.
void add_notes_before_running(Json& response, const Plan& plan) {
  std::vector<Warning> warnings = plan.warnings;
  for (const PartialPeriod& period : plan.partial_periods) {
    if (period.is_cut_by_range) add_once(warnings, period.warning());
  }
  add_notes(response, plan, warnings);
}

Json columns_of(const Plan& plan) {
  Json columns = Json::array();
  for (const std::string_view name : plan.columns()) columns.push(name);
  return columns;
}

std::string sql_of(const Compilation& compilation, const Call& call) {
  return compilation.sql(flag_argument(call.arguments["pretty"], "pretty") ? sql::Layout::Pretty
                                                                           : sql::Layout::OneLine);
}

/// Takes rows while they fit.
class JsonRows : public RowSink {
 public:
  explicit JsonRows(std::size_t room) : room_(room) {}

  void begin(std::span<const Column> /*columns*/) override {}

  bool row(std::span<const Cell> cells) override {
    Json row = Json::array();
    row.items().reserve(cells.size());
    for (const Cell& cell : cells) row.push(to_json(cell));
    if (room_ != SIZE_MAX) {
      text_.clear();
      row.dump_to(text_);
      if (text_.size() >= room_) return false;
      room_ -= text_.size() + 1;
    }
    rows.push(std::move(row));
    return true;
  }

  Json rows = Json::array();

 private:
  std::size_t room_;
  std::string text_;
};

std::optional<std::int64_t> row_cap_of(const Call& call) {
  const std::optional<std::int64_t> asked = count_argument(call.arguments["row_limit"], "row_limit", 1);
  return asked ? std::min(*asked, call.bounds.max_rows.value_or(INT64_MAX - 1)) : call.bounds.default_rows;
}

std::size_t room_for_rows(const Call& call, const Plan& plan) {
  if (!call.bounds.max_chars) return SIZE_MAX;
  if (!call.arguments["row_limit"].is_null()) return max_result_chars;
  Json rest = Json::object({{"columns", columns_of(plan)}});
  add_notes(rest, plan, plan.warnings);
  return *call.bounds.max_chars - std::min(*call.bounds.max_chars, rest.dump().size() + reserved_chars);
}

Warehouse& warehouse_for(const Call& call, const Compilation& compilation) {
  call.engine.require_execution();
  Warehouse& warehouse = call.engine.warehouses().named(text_argument(call.arguments["connection"], "connection"));
  if (compilation.dialect().name != warehouse.dialect()) {
    throw Error("invalid_query",
                fmt::format("The connection '{}' speaks {}, not {}.", warehouse.name(), warehouse.dialect(),
                            compilation.dialect().name),
                "Leave `dialect` out.");
  }
  return warehouse;
}

}  // namespace

Json compile_sql(const Call& call) {
  const Compiled compiled(call);
  const Compilation& compilation = compiled.compilation;
  Json response;
  response.set("sql", sql_of(compilation, call))
      .set("dialect", compilation.dialect().name)
      .set("columns", columns_of(compilation.plan()));
  add_notes_before_running(response, compilation.plan());
  return response;
}

Json explain_query(const Call& call) {
  const Compiled compiled(call);
  const Compilation& compilation = compiled.compilation;
  Json response = explain(compilation.plan(), compilation.context(), compilation.dialect());
  add_notes_before_running(response, compilation.plan());
  response.set("columns", columns_of(compilation.plan())).set("sql", sql_of(compilation, call));
  return response;
}

Json run_query(const Call& call) {
  call.engine.require_execution();
  Compiled compiled(call);
  Compilation& compilation = compiled.compilation;
  const std::optional<std::int64_t> row_cap = row_cap_of(call);
  JsonRows gathered(room_for_rows(call, compilation.plan()));
  const Outcome outcome = execute(compilation, call.engine, *compiled.snapshot, warehouse_for(call, compilation),
                                  row_cap, call.rows ? *call.rows : gathered, call.supervision);

  // A client may cut a long response, so the rows come last.
  Json response = Json::object({{"row_count", outcome.row_count}});
  if (row_cap) response.set("row_limit_applied", *row_cap);
  response.set("truncated", outcome.truncated);
  add_notes(response, compilation.plan(), outcome.warnings);
  response.set("columns", columns_of(compilation.plan())).set("rows", std::move(gathered.rows));
  return response;
}

Json rehearse_run_query(const Call& call) {
  const Compiled compiled(call);
  row_cap_of(call);
  warehouse_for(call, compiled.compilation);
  return compiled.compilation.sql(sql::Layout::OneLine);
}

}  // namespace steelyard
