// An open DuckDB database, and a connection to it.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "warehouse/connection.h"
#include "warehouse/duckdb/api.h"

namespace steelyard::duckdb {

/// One of DuckDB's messages as a `warehouse_error`.
Error failure(std::string_view said);

/// The glob that matches `path` alone: DuckDB's readers take every path as one.
std::string pattern_for(std::string_view path);

/// Never installs or loads an extension by itself.
class Database {
 public:
  using Settings = std::initializer_list<std::pair<const char*, const char*>>;
  static constexpr const char* in_memory = ":memory:";

  Database(const std::string& path, Settings settings);

  /// From now on no statement changes a setting, or touches a file other than these.
  void lock_down(const std::vector<std::string>& readable_files);

  Handle handle() const { return handle_; }

 private:
  Owned handle_{api().close};
};

/// What a statement leaves behind in its connection ends with this.
class Session {
 public:
  explicit Session(const Database& database);
  ~Session();

  /// Runs any statements.
  void execute(const std::string& sql, const Interruption& interruption = {});
  /// Runs what DuckDB's parser reports as one SELECT, and refuses anything else.
  void select(std::string_view sql, RowSink& sink, const Interruption& interruption = {});

  Handle handle() const { return handle_; }

 private:
  void prepare(const std::string& sql, Owned& prepared);
  void stream(std::string_view sql, RowSink& sink, const Interruption& interruption);
  void interruptibly(const Interruption& interruption, const auto& work);

  Owned handle_{api().disconnect};
};

}  // namespace steelyard::duckdb
