// What every driver provides.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/table_size.h"
#include "result/rows.h"
#include "warehouse/interruption.h"

namespace steelyard {

/// One to three parts, as a model writes them.
struct TableName {
  struct Part {
    std::string text;
    bool quoted = false;
  };
  std::vector<Part> parts;
};

struct ListedTable {
  std::string schema;
  std::string name;
  bool is_view = false;
};

/// One read-only session, used by one thread at a time. Failures are thrown as an Error that holds no secret.
class Connection {
 public:
  virtual ~Connection() = default;

  /// Runs one SELECT, and streams its rows until they end or `sink` has enough.
  virtual void run(std::string_view sql, RowSink& sink, const Interruption& interruption) = 0;
  /// The same for SQL that a caller wrote: no lock, variable or setting of its making reaches a later query.
  virtual void run_raw(std::string_view sql, RowSink& sink, const Interruption& interruption) {
    run(sql, sink, interruption);
  }

  /// A text that changes whenever the data does; nothing where that can't be seen.
  virtual std::optional<std::string> data_version() { return std::nullopt; }

  /// The sets of columns that the database itself keeps unique.
  virtual std::vector<std::vector<std::string>> enforced_keys(const TableName& /*table*/) { return {}; }

  /// From statistics, without reading the table.
  virtual TableSize size_of(const TableName& /*table*/, const Interruption& /*interruption*/) { return {}; }

  /// The tables and views that the session can read, but for the warehouse's own, by schema and name.
  virtual std::vector<ListedTable> tables(const Interruption& interruption) = 0;

  /// Whether the driver has closed the session, to be rid of a query that was still running.
  virtual bool has_hung_up() const { return false; }
  /// False once the session is lost, or would show stale data. It must not wait for the warehouse.
  virtual bool is_usable() { return true; }
};

}  // namespace steelyard
