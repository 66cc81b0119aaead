// The libFuzzer targets, of which STEELYARD_FUZZ names one. Any input may be refused with an Error; none may crash,
// hang, leak or break what `require` states. seeds.py shows what each one takes.
#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <ranges>

#include "base/document.h"
#include "engine/compilation.h"
#include "knowledge/passages.h"
#include "language/vocabulary.h"
#include "mcp/server.h"
#include "model/reader.h"
#include "plan/explain.h"
#include "sql/source.h"
#include "warehouse/csv/records.h"
#include "warehouse/web/sse.h"

namespace {

using namespace steelyard;

void require(bool holds, std::string_view what, std::string_view evidence = {}) {
  if (holds) return;
  fmt::println(stderr, "Broken: {} {}", what, evidence);
  std::abort();
}

void refusable(const auto& work) {
  try {
    work();
  } catch (const Error& error) {
    require(!error.message.empty() && error.code != "internal_error", "A refusal says why.", error.message);
  }
}

/// Takes the input's first byte, and gives the choice that it stands for.
auto chosen(std::string_view& input, const auto& choices) {
  const auto byte = static_cast<unsigned char>(input.empty() ? 0 : input.front());
  input.remove_prefix(input.empty() ? 0 : 1);
  return choices[byte % choices.size()];
}

/// The shop example, which can't reach its warehouse.
const Engine& shop() {
  static const Engine engine({.model = STEELYARD_ROOT "/examples/shop", .disable_execute = true});
  return engine;
}

/// What a warehouse of large and sound tables would answer, so that the rewrites are tried.
Facts granted(const Wishes& wishes) {
  Facts facts;
  for (const DatasetId id : wishes.sizes) facts.sizes[id] = std::make_shared<TableSize>(TableSize{.rows = 1e9});
  for (const Wishes::Integrity& one : wishes.integrity) facts.with_integrity.push_back(one.relationship);
  for (const Rollup* rollup : wishes.rollups) facts.rollup_faults[rollup->name] = "";
  return facts;
}

void compile(const Model& model, const Json& query, std::string_view dialect) {
  refusable([&] {
    const Caller caller = {.name = "fuzzer", .attributes = Json::object({{"regions", Json::array({"east"})}})};
    Compilation compilation(model, caller, query, sql::dialect_named(dialect));
    compilation.sql(sql::Layout::Pretty);
    compilation.learn(granted(compilation.planning().notes().wishes));
    compilation.sql(sql::Layout::Pretty);
    explain(compilation.planning(), compilation.dialect());
  });
}

/// With no query, it asks for each of the first few metrics and fields.
void read_and_compile(std::string text, const Json& query, std::string_view dialect) {
  const Reading reading = read_models(std::array{ModelFile{"model.yaml", std::move(text)}});
  require(!reading.models.empty() || has_error(reading.issues), "What is no model has an error.");
  for (const std::shared_ptr<const Model>& read : reading.models) {
    const language::Vocabulary vocabulary(*read);
    compile(*read, query, dialect);
    if (!query.is_null()) continue;
    for (const Metric& metric : read->metrics | std::views::take(20)) {
      Json asked = Json::object({{"metrics", Json::array({metric.name})}});
      compile(*read, asked, dialect);
      compile(*read, asked.set("group_by", Json::array({"metric_time:month"})), dialect);
    }
    for (const Field& field : read->fields | std::views::take(20)) {
      compile(*read, Json::object({{"group_by", Json::array({field.full_name})}}), dialect);
    }
  }
}

/// Nothing fails inside, and a suggested retry succeeds.
void call(std::string_view tool, const Json& arguments) {
  const Operation& operation = *operation_named(tool);
  const Reply reply = invoke(operation, {shop(), arguments, {}, Bounds::for_agents()});
  require(reply.error_code != "internal_error", "A call never fails inside.", reply.body.dump());
  if (const Json& retry = reply.body["error"]["suggested_retry"]; !retry.is_null()) {
    const Reply second = invoke(operation, {shop(), retry, {}, Bounds::for_agents()});
    require(second.error_code.empty() || second.error_code == "forbidden", "A retry succeeds.", second.body.dump());
  }
}

/// Its field and its metric are the expression. The other fields have names of the shop's, so that one seed fits both.
std::string model_around(std::string_view expression, std::string_view vendor) {
  const Json entry = Json::object({{"dialect", vendor}, {"expression", expression}});
  return fmt::format(R"({{"name": "m", "metrics": [{{"name": "m", "expression": {{"dialects": [{0}]}}}}],
      "datasets": [{{"name": "orders", "source": "t", "fields": [{{"name": "f", "expression": {{"dialects": [{0}]}}}},
        {{"name": "quantity", "datatype": "Integer"}}, {{"name": "unit_price", "datatype": "Decimal"}},
        {{"name": "region", "datatype": "String"}}, {{"name": "ordered_at", "datatype": "DateTime"}}]}}]}})",
                     entry.dump());
}

void expression(std::string_view input) {
  static constexpr std::array vendors = {"ANSI_SQL", "SNOWFLAKE", "BIGQUERY", "DATABRICKS", "MYSQL", "POSTGRES"};
  const std::string_view vendor = chosen(input, vendors);
  const std::string_view dialect = chosen(input, sql::dialect_names());
  Arena arena;
  refusable([&] { sql::parse_source(input, arena); });
  read_and_compile(model_around(input, vendor), {}, dialect);
  Json query = Json::object({{"metrics", Json::array({"revenue"})}, {"dialect", dialect}});
  call("compile_sql", query.set("where_sql", input));
}

void model(std::string_view input) {
  const std::string_view dialect = chosen(input, sql::dialect_names());
  const std::string_view text = input.substr(0, input.find('\0'));
  Json query;
  refusable([&] { query = parse_json(input.substr(std::min(text.size() + 1, input.size()))); });
  read_and_compile(std::string(text), query, dialect);
}

void question(std::string_view input) {
  call("plan", Json::object({{"intent", input}, {"detail", "full"}, {"now", "2025-01-15"}}));
  call("discover", Json::object({{"terms", input}}));
}

void json_rpc(std::string_view input) {
  static Ledger ledger("");
  static const mcp::Server server(shop(), ledger, {"metrics", "guided", "analysis"}, Bounds::for_agents());
  Json message;
  refusable([&] { message = parse_json(input); });
  require(parse_json(message.dump()) == message, "A message is written as it was read.");

  server.may_wait(message);
  const std::string response = server.handle(message, {std::make_shared<const Caller>()}).text;
  require(response.empty() || (!response.contains('\n') && parse_json(response).dump() == response),
          "A response is a line of JSON.");
  require(!response.contains("Steelyard failed") || input.contains("failed"), "A call never fails inside.", response);
}

std::string events_of(std::string_view stream, std::size_t piece) {
  SseParser parser;
  std::string events;
  for (; !stream.empty(); stream.remove_prefix(std::min(piece, stream.size()))) {
    parser.feed(stream.substr(0, piece));
    while (const auto event = parser.next()) events += fmt::format("{:?} {:?}\n", event->name, event->data);
  }
  return fmt::format("{}{:?} {}", events, parser.last_id(), parser.retry() ? parser.retry()->count() : -1);
}

void sse(std::string_view input) {
  const std::size_t piece = chosen(input, std::array<std::size_t, 5>{1, 2, 3, 7, 64});
  require(events_of(input, piece) == events_of(input, SIZE_MAX), "Where a stream is cut changes nothing.");
}

void files(std::string_view input) {
  knowledge::sections_of(input);
  knowledge::queries_of(input);
  csv::Records records = csv::at_header(input);
  for (std::size_t count = 0; records.next();) require(++count <= input.size(), "A record takes a byte at least.");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's own name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto target =
      std::map<std::string_view, void (*)(std::string_view)>{
          {"expression", expression}, {"model", model}, {"question", question},
          {"json_rpc", json_rpc},     {"sse", sse},     {"files", files}}
          .at(std::getenv("STEELYARD_FUZZ"));
  target({data, size});
  return 0;
}
