// A model and its warehouses, shared by every caller.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/latest.h"
#include "engine/sharing/flights.h"
#include "engine/sharing/result_cache.h"
#include "engine/snapshot.h"
#include "sql/dialect.h"
#include "warehouse/warehouses.h"

namespace steelyard {

struct EngineOptions {
  /// A file or a folder.
  std::string model;
  std::string model_name;
  std::string database;
  std::string connections;
  /// Profiles by name, in place of a connections file.
  Json profiles;
  /// Used where nothing else gives a connection.
  std::string fallback_connections;
  /// If set, the one connection that may be used.
  std::string datasource;
  /// Files and folders of Markdown and SQL, for the knowledge search.
  std::vector<std::string> knowledge;
  bool trust_keys = false;
  bool disable_execute = false;
  int max_concurrent_executions = 8;
  std::optional<std::chrono::seconds> execute_timeout;
  CacheOptions cache;
};

std::shared_ptr<const Snapshot> load_snapshot(const EngineOptions& options);

[[noreturn]] void refuse_missing_model();

/// Safe to share between threads.
class Engine {
 public:
  explicit Engine(EngineOptions options);

  const EngineOptions& options() const { return options_; }
  const Warehouses& warehouses() const { return warehouses_; }

  bool has_model() const { return snapshot_.load() != nullptr; }
  /// Refuses with `no_model` if none was named.
  std::shared_ptr<const Snapshot> snapshot() const;
  void replace(std::shared_ptr<const Snapshot> snapshot) const;

  /// The dialect of that name, else the connection's, else DuckDB's. Either name may be empty.
  const sql::Dialect& dialect_for(std::string_view dialect, std::string_view connection) const;

  bool can_execute() const { return !options_.disable_execute && !warehouses_.all().empty(); }
  /// Refuses with `forbidden` where execution is turned off.
  void require_execution() const;
  int running_executions() const { return running_; }
  Flights& flights() const { return flights_; }
  ResultCache& cache() const { return cache_; }

  /// One of the bounded number of executions that may run at once. Whatever touches a warehouse holds one.
  class Permit {
   public:
    /// Refuses with `forbidden` or `busy`.
    explicit Permit(const Engine& engine);
    Permit(const Permit&) = delete;
    Permit& operator=(const Permit&) = delete;
    ~Permit() { --running_; }

   private:
    std::atomic<int>& running_;
  };

 private:
  EngineOptions options_;
  mutable Latest<Snapshot> snapshot_;
  Warehouses warehouses_;
  mutable std::atomic<int> running_ = 0;
  mutable Flights flights_;
  mutable ResultCache cache_{options_.cache};
};

}  // namespace steelyard
