// The warehouses that a process may query, by name.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "warehouse/warehouse.h"

namespace steelyard {

class Warehouses {
 public:
  Warehouses() = default;
  /// What `--db` names: a DuckDB or SQLite file, a .sql script, or a folder of CSV and Parquet files.
  static Warehouses of_database(const std::string& path);
  static Warehouses of_connections_file(const std::string& path);
  /// An object of profiles by name, as that file has. Their paths start at the working folder.
  static Warehouses of_profiles(const Json& profiles);

  const std::vector<std::unique_ptr<Warehouse>>& all() const { return all_; }
  /// The one marked as the default, else the only one, else null.
  Warehouse* default_one() const { return default_; }
  /// The default for an empty name. Refuses with `no_connection` or `connection_not_found`.
  Warehouse& named(std::string_view name) const;
  /// Forgets all but that one, or the members of that group.
  void keep_only(std::string_view name);

 private:
  /// `origin` names the profiles in messages.
  Warehouses(const Json& profiles, const std::string& folder, std::string_view origin);

  std::vector<std::unique_ptr<Warehouse>> all_;
  Warehouse* default_ = nullptr;
};

}  // namespace steelyard
