// Times loading a model, and compiling each query of queries.json from its JSON text to its SQL.
//
//   compile_bench [--benchmark_...] QUERIES NAME=MODEL...
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <deque>
#include <span>

#include "base/document.h"
#include "base/files.h"
#include "engine/compilation.h"
#include "service/operation.h"

namespace {

using namespace steelyard;

/// Stands in a query for a number that no earlier call had.
constexpr std::string_view placeholder = "########";

void time_calls(benchmark::State& state, std::string text, auto&& call) {
  const std::size_t literal = text.find(placeholder);
  int number = 10'000'000;
  while (state.KeepRunning()) {
    if (literal != std::string::npos) fmt::format_to(&text[literal], "{}", ++number);
    benchmark::DoNotOptimize(call(parse_json(text)));
  }
}

void time_query(benchmark::State& state, const Engine& engine, const Json& query) {
  const Caller caller;
  if (query["refused"].is_true()) {
    const Operation& operation = *operation_named("compile_sql");
    time_calls(state, query["arguments"].dump(),
               [&](const Json& arguments) { return invoke(operation, {engine, arguments, caller}).body.dump(); });
    return;
  }
  const Model& model = *engine.snapshot()->model;
  const sql::Dialect& dialect = engine.dialect_for({}, {});
  time_calls(state, query["arguments"].dump(), [&](const Json& arguments) {
    return Compilation(model, caller, arguments, dialect).sql(sql::Layout::OneLine);
  });
}

void add_benchmarks(std::string_view name, const Engine& engine, const Json& queries) {
  benchmark::RegisterBenchmark(fmt::format("{}/load", name), [&engine](benchmark::State& state) {
    while (state.KeepRunning()) benchmark::DoNotOptimize(load_snapshot(engine.options()));
  });
  for (const Json& query : queries.items()) {
    if (!std::ranges::contains(query["models"].items(), Json(name))) continue;
    benchmark::RegisterBenchmark(fmt::format("{}/{}", name, query["name"].text()),
                                 [&engine, &query](benchmark::State& state) { time_query(state, engine, query); });
  }
}

void run(const char* queries_file, std::span<char*> models) {
  const Json queries = parse_json(read_file(queries_file));
  std::deque<Engine> engines;
  for (const std::string_view model : models) {
    const std::size_t equals = model.find('=');
    engines.emplace_back(EngineOptions{.model = std::string(model.substr(equals + 1))});
    add_benchmarks(model.substr(0, equals), engines.back(), queries);
  }
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    benchmark::Initialize(&argc, argv);
    if (argc < 3) throw Error("invalid_usage", "Usage: compile_bench QUERIES NAME=MODEL...");
    run(argv[1], {argv + 2, argv + argc});
    return 0;
  } catch (const std::exception& fault) {
    std::fprintf(stderr, "%s\n", fault.what());
    return 1;
  }
}
