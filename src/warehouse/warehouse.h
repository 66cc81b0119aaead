// One profile, and its pool of connections.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "warehouse/connection.h"
#include "warehouse/profile.h"

namespace steelyard {

/// A connection on loan from a pool, to which it returns.
using Lease = std::unique_ptr<Connection>;

/// Safe to share between threads. Nothing is read or opened before `connect`, so a broken profile is refused only then.
class Warehouse {
 public:
  explicit Warehouse(WrittenProfile written);
  ~Warehouse();

  const std::string& name() const { return written_.name; }
  /// The profile's `type`.
  const std::string& type() const { return type_; }
  /// It may hold secrets.
  const WrittenProfile& profile() const { return written_; }
  /// The name of the SQL dialect that it speaks. Refuses an unknown `type` as `invalid_connection`.
  std::string_view dialect() const;
  /// The file or folder of an embedded database that exists; else empty.
  std::string local_path() const;
  /// Whether it is a DuckDB or SQLite database, whose connections give a `data_version`.
  bool has_data_versions() const { return type_ == "duckdb" || type_ == "sqlite"; }

  Lease connect(const Interruption& interruption);
  /// Refuses, as `forbidden`, a caller's own SQL that nothing would keep from writing. `run_raw` takes what passes.
  void check_raw(std::string_view sql) const;

 private:
  struct Started;

  Started& started();

  WrittenProfile written_;
  std::string type_;
  std::mutex mutex_;
  std::unique_ptr<Started> started_;
};

}  // namespace steelyard
