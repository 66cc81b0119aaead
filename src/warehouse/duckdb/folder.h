// A folder of CSV and Parquet files as the tables of a database.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "warehouse/duckdb/session.h"

namespace steelyard::duckdb {

/// Whether it has the extension of a CSV or Parquet file.
bool names_data_file(const std::string& path);
/// The folder's data files, in order of name. Hidden files and subfolders are left out.
std::vector<std::string> data_files(const std::string& folder);

/// Makes each file a table when a query first asks for it, so a large or broken file costs other queries nothing.
/// Safe to share between threads.
class Folder {
 public:
  Folder(const Database& database, const std::vector<std::string>& files);

  std::vector<ListedTable> tables() const;

  /// If `error` says that a table is missing, and a file has its name: creates it, and returns that name.
  std::string supply(const Error& error, const Interruption& interruption);

  /// Adds to the error of `sql` what only the files can tell.
  void explain(Error& error, std::string_view sql);

 private:
  struct File {
    std::string path;
    std::string table;
    bool is_loaded = false;
  };

  /// Why a column that holds numbers or dates was read as text.
  struct Remark {
    std::string column;
    std::string text;
  };

  void load_csv(const File& file, const Interruption& interruption);

  const Database& database_;
  std::mutex mutex_;
  std::vector<File> files_;
  std::vector<Remark> remarks_;
};

}  // namespace steelyard::duckdb
