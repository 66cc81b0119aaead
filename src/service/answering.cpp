#include "service/answering.h"

#include <fmt/format.h>

#include "engine/inquiry.h"
#include "result/formats.h"
#include "service/glossary.h"

namespace steelyard {
namespace {

/// Bounds the memory of a result whose caller chose its `row_limit`.
constexpr std::size_t max_result_chars = std::size_t{16} << 20;
/// For the counts, and the warnings that only the rows can cause.
constexpr std::size_t reserved_chars = 800;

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
  const std::optional<std::int64_t> asked = call.count("row_limit", 1);
  return asked ? std::min(*asked, call.bounds.max_rows.value_or(INT64_MAX - 1)) : call.bounds.default_rows;
}

/// `rest` makes the other members of the response.
std::size_t room_beside(const Call& call, const std::function<Json()>& rest) {
  if (!call.bounds.max_chars) return SIZE_MAX;
  if (!call.arguments["row_limit"].is_null()) return max_result_chars;
  return *call.bounds.max_chars - std::min(*call.bounds.max_chars, rest().dump().size() + reserved_chars);
}

std::size_t room_for_rows(const Call& call, const Planning& planning, std::vector<Warning> warnings) {
  return room_beside(call, [&] {
    Json rest = Json::object({{"columns", list_of(planning.columns())}});
    warnings.append_range(planning.notes().warnings);
    add_notes(rest, planning.notes().assumptions, warnings);
    return rest;
  });
}

/// Counts and caps the rows of a query whose columns are known only once it runs.
class CappedRows : public RowSink {
 public:
  explicit CappedRows(const Call& call) : row_cap(row_cap_of(call)), call_(call) {}

  void begin(std::span<const Column> described) override {
    for (const Column& column : described) columns.push(column.name);
    gathered = JsonRows(room_beside(call_, [&] { return columns; }));
    sink().begin(described);
  }

  bool row(std::span<const Cell> cells) override {
    outcome.truncated = outcome.row_count == row_cap || !sink().row(cells);
    if (!outcome.truncated) ++outcome.row_count;
    return !outcome.truncated;
  }

  void end() override { sink().end(); }

  std::optional<std::int64_t> row_cap;
  Outcome outcome;
  Json columns = Json::array();
  JsonRows gathered{0};

 private:
  RowSink& sink() { return call_.rows ? *call_.rows : gathered; }

  const Call& call_;
};

/// A client may cut a long response, so the columns and the rows come after this.
Json result_heading(const Outcome& outcome, std::optional<std::int64_t> row_cap, std::vector<std::string> assumptions) {
  Json response = Json::object({{"row_count", outcome.row_count}});
  if (row_cap) response.set("row_limit_applied", *row_cap);
  response.set("truncated", outcome.truncated);
  if (outcome.age) {
    response.set("cache_age_seconds", outcome.age->count());
    assumptions.push_back(
        fmt::format("These rows were read {} s ago, and cached. `fresh: true` reads them anew.", outcome.age->count()));
  }
  add_notes(response, assumptions, outcome.warnings);
  return response;
}

}  // namespace

Compiled::Compiled(const Call& call)
    : call(call),
      snapshot(call.engine.snapshot()),
      compilation(*snapshot->model, call.caller, call.arguments, call.dialect()) {}

Compiled::Compiled(const Call& call, std::shared_ptr<const Snapshot> snapshot,
                   const std::function<Compilation::Binding>& bind)
    : call(call),
      snapshot(std::move(snapshot)),
      compilation(*this->snapshot->model, call.caller, call.dialect(), bind) {}

Warehouse& Compiled::warehouse() const {
  Warehouse& chosen = call.warehouse();
  if (compilation.dialect().name == chosen.dialect()) return chosen;
  throw Error("invalid_query",
              fmt::format("The connection '{}' speaks {}, not {}.", chosen.name(), chosen.dialect(),
                          compilation.dialect().name),
              "Leave `dialect` out.");
}

Outcome Compiled::run(std::optional<std::int64_t> row_cap, RowSink& sink, Reuse reuse) {
  return execute(compilation, call.engine, *snapshot, warehouse(), row_cap, sink, call.supervision, reuse);
}

void Compiled::prepare() {
  Session session(call.engine, warehouse(), compilation.context().access, call.supervision);
  steelyard::prepare(compilation, session, *snapshot, call.engine.options().trust_keys);
}

Json Compiled::answer() {
  return result(call.flag("fresh") ? Reuse::None : Reuse::Cached);
}

Json Compiled::result(Reuse reuse) {
  const std::optional<std::int64_t> row_cap = row_cap_of(call);
  warehouse();
  const std::vector<Warning> unknown = Glossary(call, snapshot).unknown_values(compilation.context().question);
  JsonRows gathered(room_for_rows(call, compilation.planning(), unknown));
  Outcome outcome = run(row_cap, call.rows ? *call.rows : gathered, reuse);
  outcome.warnings.insert(outcome.warnings.begin(), unknown.begin(), unknown.end());

  Json response = result_heading(outcome, row_cap, compilation.planning().notes().assumptions);
  response.set("columns", list_of(compilation.planning().columns())).set("rows", std::move(gathered.rows));
  return response;
}

std::vector<Warning> Compiled::warnings_before_running() const {
  std::vector<Warning> warnings = Glossary(call, snapshot).undeclared_values(compilation.context().question);
  warnings.append_range(compilation.planning().notes().warnings);
  return warnings;
}

Json Compiled::rehearse() const {
  row_cap_of(call);
  warehouse();
  return compilation.sql(sql::Layout::OneLine);
}

Json result_of_rows(const Call& call, const std::function<void(RowSink&)>& run) {
  CappedRows rows(call);
  run(rows);
  if (rows.outcome.truncated) rows.outcome.warnings.push_back(truncation_warning(rows.outcome.row_count));
  Json response = result_heading(rows.outcome, rows.row_cap, {});
  response.set("columns", std::move(rows.columns)).set("rows", std::move(rows.gathered.rows));
  return response;
}

void add_notes(Json& response, const std::vector<std::string>& assumptions, const std::vector<Warning>& warnings) {
  Json list;
  for (const Warning& warning : warnings) list.push(warning.to_json());
  response.set_unless_blank("assumptions", assumptions).set_unless_blank("warnings", std::move(list));
}

Json list_of(const Texts& texts) {
  Json list = Json::array();
  list.items().assign(texts.begin(), texts.end());
  return list;
}

}  // namespace steelyard
