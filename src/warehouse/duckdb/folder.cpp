#include "warehouse/duckdb/folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "warehouse/csv/reader.h"
#include "warehouse/duckdb/staged_rows.h"
#include "warehouse/quoting.h"

namespace steelyard::duckdb {
namespace {

namespace fs = std::filesystem;

/// Marks the errors that a view raises for a column with two readings.
constexpr std::string_view ambiguity_mark = "Ambiguous data: ";

std::string extension_of(const fs::path& path) {
  return to_lower(path.extension().string());
}

}  // namespace

bool names_data_file(const std::string& path) {
  return has_word(".csv .tsv .parquet", extension_of(path));
}

std::vector<std::string> data_files(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code failed;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failed)) {
    std::error_code ignored;
    if (names_data_file(entry.path()) && !entry.path().filename().string().starts_with('.') &&
        entry.is_regular_file(ignored)) {
      files.push_back(entry.path());
    }
  }
  if (failed) throw Error("unreadable_file", fmt::format("Can't read {}: {}.", folder, failed.message()));
  std::ranges::sort(files);
  return files;
}

Folder::Folder(const Database& database, const std::vector<std::string>& files) : database_(database) {
  for (const std::string& path : files) files_.push_back({path, fs::path(path).stem()});
}

std::vector<ListedTable> Folder::tables() const {
  std::vector<ListedTable> tables;
  tables.reserve(files_.size());
  for (const File& file : files_) tables.push_back({"main", file.table});
  return tables;
}

std::string Folder::supply(const Error& error, const Interruption& interruption) {
  const auto is_missed = [said = to_lower(error.message)](const File& file) {
    return said.contains(fmt::format("table with name {} does not exist", to_lower(file.table)));
  };
  const std::scoped_lock lock(mutex_);
  const auto file = std::ranges::find_if(files_, is_missed);
  if (file == files_.end()) return {};
  if (const auto twin = std::find_if(file + 1, files_.end(), is_missed); twin != files_.end()) {
    throw Error("warehouse_error",
                fmt::format("Both {} and {} would be the table {}.", file->path, twin->path, file->table),
                "Rename or remove one of them.");
  }
  if (file->is_loaded) return file->table;

  if (extension_of(file->path) == ".parquet") {
    Session(database_).execute(fmt::format("CREATE VIEW {} AS FROM read_parquet({}, hive_partitioning = false)",
                                           sql_name(file->table), sql_string(pattern_for(file->path))));
  } else {
    load_csv(*file, interruption);
  }
  file->is_loaded = true;
  return file->table;
}

void Folder::load_csv(const File& file, const Interruption& interruption) {
  Session session(database_);
  StagedRows rows(session);
  std::vector<std::string> refusals;
  for (const csv::Doubt& doubt : csv::read(file.path, rows, interruption)) {
    if (doubt.is_ambiguous) {
      refusals.push_back(fmt::format("CASE WHEN {0} IS NULL THEN {0} ELSE error({1}) END AS {0}",
                                     sql_name(doubt.column), sql_string(std::string(ambiguity_mark) + doubt.message)));
    } else {
      remarks_.push_back({to_lower(doubt.column), doubt.message});
    }
  }
  // Behind a view, so that only the queries that read an ambiguous column are refused.
  session.execute(fmt::format("BEGIN; CREATE SCHEMA IF NOT EXISTS csv; CREATE TABLE csv.{0} AS {1};"
                              "CREATE VIEW {0} AS SELECT * {2} FROM csv.{0}; COMMIT",
                              sql_name(file.table), rows.typed_query(),
                              refusals.empty() ? "" : fmt::format("REPLACE ({})", join(refusals, ", "))),
                  interruption);
}

void Folder::explain(Error& error, std::string_view sql) {
  if (const std::size_t mark = error.message.find(ambiguity_mark); mark != std::string::npos) {
    error.message.erase(0, mark + ambiguity_mark.size());
    error.hint =
        "Save dates as YYYY-MM-DD and numbers with no thousands separator, or load the file in a .sql script "
        "whose read_csv states the format.";
  } else if (error.message.contains("Table with name")) {
    std::vector<std::string> names;
    for (const ListedTable& table : tables()) names.push_back(table.name);
    error.hint = fmt::format(
        "A dataset's `source` is the name of a CSV or Parquet file, less its extension. The folder has: {}.",
        names.empty() ? "none" : excerpt(join(names, ", "), 200));
  } else if (error.message.contains("VARCHAR") || error.message.contains("Conversion Error")) {
    const std::scoped_lock lock(mutex_);
    for (const Remark& remark : remarks_) {
      if (to_lower(sql).contains(remark.column)) error.message += " " + remark.text;
    }
  }
}

}  // namespace steelyard::duckdb
