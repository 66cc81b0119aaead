#include "engine/engine.h"

#include <fmt/format.h>

#include "engine/model_files.h"

namespace steelyard {
namespace {

Warehouses warehouses_of(const EngineOptions& options) {
  if (!options.database.empty()) return Warehouses::of_database(options.database);
  if (!options.profiles.is_null()) return Warehouses::of_profiles(options.profiles);
  std::string file = options.connections;
  if (file.empty() && !options.model.empty()) file = connections_beside(options.model);
  if (file.empty()) file = options.fallback_connections;
  return file.empty() ? Warehouses() : Warehouses::of_connections_file(file);
}

}  // namespace

std::shared_ptr<const Snapshot> load_snapshot(const EngineOptions& options) {
  return snapshot_of(read_models(read_model_files(options.model), options.model_name), options.model);
}

void refuse_missing_model() {
  throw Error("no_model", "No model is given.", "Pass --model PATH, or set STEELYARD_MODEL.");
}

Engine::Engine(EngineOptions options)
    : options_(std::move(options)),
      snapshot_(options_.model.empty() ? nullptr : load_snapshot(options_)),
      warehouses_(warehouses_of(options_)) {
  if (!options_.datasource.empty()) warehouses_.keep_only(options_.datasource);
}

std::shared_ptr<const Snapshot> Engine::snapshot() const {
  std::shared_ptr<const Snapshot> current = snapshot_.load();
  if (!current) refuse_missing_model();
  return current;
}

void Engine::replace(std::shared_ptr<const Snapshot> snapshot) const {
  snapshot_.store(std::move(snapshot));
  cache_.clear();
}

const sql::Dialect& Engine::dialect_for(std::string_view dialect, std::string_view connection) const {
  const Warehouse* warehouse = connection.empty() ? warehouses_.default_one() : &warehouses_.named(connection);
  return sql::dialect_named(!dialect.empty() ? dialect : warehouse ? warehouse->dialect() : "duckdb");
}

void Engine::require_execution() const {
  if (options_.disable_execute) {
    throw Error("forbidden", "This server does not run queries.", "Compile the query, and run its SQL elsewhere.");
  }
}

Engine::Permit::Permit(const Engine& engine) : running_(engine.running_) {
  engine.require_execution();
  if (++running_ > engine.options_.max_concurrent_executions) {
    --running_;
    throw Error("busy", fmt::format("{} queries are running already.", engine.options_.max_concurrent_executions),
                "Send the same call again in a moment.");
  }
}

}  // namespace steelyard
