// The table of drivers, and what each gives the pool.
#pragma once

#include <chrono>
#include <memory>
#include <string_view>
#include <vector>

#include "warehouse/connection.h"
#include "warehouse/profile.h"
#include "warehouse/quoting.h"

namespace steelyard {

/// Opens the connections of one profile, and outlives them. Safe to share between threads.
class Connector {
 public:
  virtual ~Connector() = default;

  virtual std::unique_ptr<Connection> connect(const Interruption& interruption) = 0;
  /// How long the pool keeps a connection that nobody uses.
  virtual std::chrono::milliseconds idle_limit() const { return std::chrono::minutes(5); }
};

/// For a driver whose connections share nothing but their profile.
template <class Session>
class PlainConnector final : public Connector {
 public:
  explicit PlainConnector(const Profile& profile) : profile_(profile) {}

  std::unique_ptr<Connection> connect(const Interruption& interruption) override {
    return std::make_unique<Session>(profile_, interruption);
  }

 private:
  const Profile& profile_;
};

/// The profile outlives the connector.
using ConnectorFactory = std::unique_ptr<Connector>(const Profile& profile);

ConnectorFactory duckdb_connector;
ConnectorFactory sqlite_connector;
ConnectorFactory postgres_connector;
ConnectorFactory mysql_connector;
ConnectorFactory trino_connector;
ConnectorFactory clickhouse_connector;
ConnectorFactory snowflake_connector;
ConnectorFactory bigquery_connector;
ConnectorFactory databricks_connector;
ConnectorFactory adbc_connector;

struct Driver {
  /// A profile's `type`.
  std::string_view type;
  /// Unless the profile names another.
  std::string_view dialect;
  ConnectorFactory* connector;
};

/// Refuses an unknown type as `invalid_connection`.
const Driver& driver_for(std::string_view type, std::string_view connection);

Naming naming_in(std::string_view dialect);

inline constexpr std::string_view standard_table_listing =
    "SELECT table_schema, table_name, table_type FROM information_schema.tables"
    " WHERE LOWER(table_schema) <> 'information_schema'";

/// The tables that `sql` lists, as schema, name, and a kind that holds VIEW for a view.
std::vector<ListedTable> listed_tables(Connection& connection, std::string_view sql, const Interruption& interruption);

/// The size in rows of a number of rows, a column's name and its number of distinct values.
TableSize size_in(const std::vector<std::vector<std::string>>& rows);

/// The keys in rows of a key's name and one of its columns.
std::vector<std::vector<std::string>> keys_in(const std::vector<std::vector<std::string>>& rows);

}  // namespace steelyard
