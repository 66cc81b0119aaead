// SQLite, in this process.
#include <array>

#include "result/cell_text.h"
#include "result/text_cells.h"
#include "warehouse/driver.h"
#include "warehouse/failure.h"
#include "warehouse/file_stamp.h"
#include "warehouse/read_only.h"
#include "warehouse/sqlite_api.h"

namespace steelyard {
namespace {

/// SQLite keeps a declared type as free text, and reads it by the words in it. So does this.
Type declared_type(const char* declaration) {
  constexpr auto words = std::to_array<std::pair<std::string_view, Type>>({
      {"BOOL", Type::Boolean},
      {"INT", Type::Integer},
      {"CHAR", Type::String},
      {"CLOB", Type::String},
      {"TEXT", Type::String},
      {"BLOB", Type::Opaque},
      {"REAL", Type::Float},
      {"FLOA", Type::Float},
      {"DOUB", Type::Float},
      {"DEC", Type::Decimal},
      {"NUM", Type::Decimal},
      {"TIMESTAMPTZ", Type::DateTimeTz},
      {"TIMESTAMP", Type::DateTime},
      {"DATETIME", Type::DateTime},
      {"DATE", Type::Date},
      {"TIME", Type::Time},
  });
  const std::string upper = to_upper(declaration ? declaration : "");
  for (const auto& [word, type] : words) {
    if (upper.contains(word)) return type;
  }
  return Type::Unknown;
}

class SqliteConnection final : public Connection {
 public:
  SqliteConnection(const Profile& profile, const Interruption& /*interruption*/)
      : path_(profile.database_file()), stamp_(file_stamp(path_)) {
    sqlite3* database = nullptr;
    const int status =
        c_.sqlite3_open_v2(path_.c_str(), &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(database);
    if (status != SQLITE_OK) throw failure();
    // Otherwise the quoted name of a missing column is taken for a string.
    c_.sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    // Otherwise a query could hand SQLite an address to call.
    c_.sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, nullptr);
    c_.sqlite3_busy_timeout(database, 1000);
    const auto is_due = [](void* self) -> int { return static_cast<SqliteConnection*>(self)->interruption_.is_due(); };
    c_.sqlite3_progress_handler(database, 10'000, is_due, this);
    // Opening reads nothing, and so takes any file for a database.
    std::string_view first_read = "SELECT 1 FROM sqlite_schema";
    prepare(first_read);
  }

  void run(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    require_query(sql);
    interruption_ = interruption;
    const Statement statement = prepare(sql);
    if (!c_.sqlite3_stmt_readonly(statement.get()) || prepare(sql)) throw not_one_select();

    bool has_row = step(statement.get());
    const std::vector<Column> columns = columns_of(statement.get(), has_row);
    sink.begin(columns);
    for (TextCells cells(columns.size()); has_row; has_row = sink.row(cells.row()) && step(statement.get())) {
      for (int i = 0; i < std::ssize(columns); ++i) read(statement.get(), i, columns[i].type, cells);
    }
    sink.end();
  }

  std::optional<std::string> data_version() override { return file_stamp(path_) + file_stamp(path_ + "-wal"); }

  std::vector<ListedTable> tables(const Interruption& interruption) override {
    return listed_tables(
        *this,
        "SELECT 'main', name, type FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'",
        interruption);
  }

  /// An open handle would go on reading a file that was replaced.
  bool is_usable() override { return stamp_ == file_stamp(path_); }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  Error failure() const {
    interruption_.check();
    const std::string_view said = c_.sqlite3_errmsg(database_.get());
    const Cause cause = said.starts_with("no such table")    ? Cause::MissingTable
                        : said.starts_with("no such column") ? Cause::MissingColumn
                                                             : Cause::Other;
    return warehouse_failure("SQLite", cause, said);
  }

  /// Takes the first statement off `sql`; null where there is none.
  Statement prepare(std::string_view& sql) {
    sqlite3_stmt* statement = nullptr;
    const char* rest = nullptr;
    if (c_.sqlite3_prepare_v2(database_.get(), sql.data(), static_cast<int>(sql.size()), &statement, &rest) !=
        SQLITE_OK) {
      throw failure();
    }
    sql.remove_prefix(rest - sql.data());
    return {statement, c_.sqlite3_finalize};
  }

  bool step(sqlite3_stmt* statement) {
    const int status = c_.sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE) throw failure();
    return status == SQLITE_ROW;
  }

  /// An expression has no declared type, and takes that of its first value.
  std::vector<Column> columns_of(sqlite3_stmt* statement, bool has_row) const {
    std::vector<Column> columns;
    TextCells first(c_.sqlite3_column_count(statement));
    for (int i = 0; i < std::ssize(first.row()); ++i) {
      if (has_row) read(statement, i, Type::Unknown, first);
      const Type declared = declared_type(c_.sqlite3_column_decltype(statement, i));
      columns.push_back(
          {c_.sqlite3_column_name(statement, i), declared == Type::Unknown ? first.row()[i].type : declared});
    }
    return columns;
  }

  /// Any column may hold any kind of value.
  void read(sqlite3_stmt* statement, int i, Type declared, TextCells& cells) const {
    const auto bytes_at = [&](const void* start) {
      return std::string_view(static_cast<const char*>(start), c_.sqlite3_column_bytes(statement, i));
    };
    const int kind = c_.sqlite3_column_type(statement, i);
    if (kind == SQLITE_INTEGER && declared == Type::Boolean) {
      cells.set(i, declared, c_.sqlite3_column_int64(statement, i) ? "true" : "false");
    } else if (kind == SQLITE_INTEGER) {
      cells.write(i, Type::Integer,
                  [&](std::string& out) { append_decimal(out, c_.sqlite3_column_int64(statement, i)); });
    } else if (kind == SQLITE_FLOAT) {
      cells.write(i, Type::Float, [&](std::string& out) { append_float(out, c_.sqlite3_column_double(statement, i)); });
    } else if (kind == SQLITE_TEXT) {
      const Type type = is_calendar(declared) || declared == Type::Time ? declared : Type::String;
      cells.set(i, type, bytes_at(c_.sqlite3_column_text(statement, i)));
    } else if (kind == SQLITE_BLOB) {
      cells.set_bytes(i, bytes_at(c_.sqlite3_column_blob(statement, i)));
    } else {
      cells.set_null(i);
    }
  }

  const Sqlite& c_ = loaded<Sqlite>();
  std::string path_;
  std::string stamp_;
  /// That of the latest query.
  Interruption interruption_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, c_.sqlite3_close};
};

}  // namespace

std::unique_ptr<Connector> sqlite_connector(const Profile& profile) {
  return std::make_unique<PlainConnector<SqliteConnection>>(profile);
}

}  // namespace steelyard
