// PostgreSQL and the warehouses that speak its protocol, through libpq.
#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>

#include "result/text_cells.h"
#include "result/text_rows.h"
#include "warehouse/crypto.h"
#include "warehouse/driver.h"
#include "warehouse/endpoint.h"
#include "warehouse/failure.h"
#include "warehouse/library.h"
#include "warehouse/read_only.h"

namespace steelyard {
namespace {

using namespace std::chrono_literals;

constexpr int rows_per_chunk = 1024;

struct Libpq {
  Library library{"pq", "5"};
  STEELYARD_IMPORT(PQcancelCreate);
  STEELYARD_IMPORT(PQcancelFinish);
  STEELYARD_IMPORT(PQcancelPoll);
  STEELYARD_IMPORT(PQcancelSocket);
  STEELYARD_IMPORT(PQcancelStart);
  STEELYARD_IMPORT(PQclear);
  STEELYARD_IMPORT(PQconnectPoll);
  STEELYARD_IMPORT(PQconnectStartParams);
  STEELYARD_IMPORT(PQconsumeInput);
  STEELYARD_IMPORT(PQenterPipelineMode);
  STEELYARD_IMPORT(PQerrorMessage);
  STEELYARD_IMPORT(PQfinish);
  STEELYARD_IMPORT(PQfname);
  STEELYARD_IMPORT(PQftype);
  STEELYARD_IMPORT(PQgetResult);
  STEELYARD_IMPORT(PQgetisnull);
  STEELYARD_IMPORT(PQgetlength);
  STEELYARD_IMPORT(PQgetvalue);
  STEELYARD_IMPORT(PQisBusy);
  STEELYARD_IMPORT(PQnfields);
  STEELYARD_IMPORT(PQntuples);
  STEELYARD_IMPORT(PQpipelineSync);
  STEELYARD_IMPORT(PQresultErrorField);
  STEELYARD_IMPORT(PQresultStatus);
  STEELYARD_IMPORT(PQsendPipelineSync);
  STEELYARD_IMPORT(PQsendQueryParams);
  STEELYARD_IMPORT(PQsetChunkedRowsMode);
  STEELYARD_IMPORT(PQsetNoticeProcessor);
  STEELYARD_IMPORT(PQsocket);
  STEELYARD_IMPORT(PQstatus);
};

/// The numbers are fixed in the catalog pg_type.
Type type_of(Oid oid) {
  switch (oid) {
    case 16: return Type::Boolean;
    case 20:
    case 21:
    case 23:
    case 26: return Type::Integer;
    case 1700: return Type::Decimal;
    case 700:
    case 701: return Type::Float;
    case 18:
    case 19:
    case 25:
    case 705:
    case 1042:
    case 1043:
    case 2950: return Type::String;
    case 1082: return Type::Date;
    case 1083: return Type::Time;
    case 1114: return Type::DateTime;
    case 1184: return Type::DateTimeTz;
    // The database's own types are mostly enums and kinds of text.
    default: return oid >= 16384 ? Type::String : Type::Opaque;
  }
}

Cause cause_of_state(std::string_view state) {
  if (state == "42P01" || state == "3F000") return Cause::MissingTable;
  if (state == "42703") return Cause::MissingColumn;
  if (state == "42501" || state == "25006") return Cause::Permission;
  return state.starts_with("08") || state.starts_with("57P") ? Cause::Network : Cause::Other;
}

/// libpq gives no code for a failure to connect.
Cause cause_of_refusal(std::string_view said) {
  if (said.contains("password") || said.contains("authentication") || said.contains("pg_hba") ||
      said.contains("role ")) {
    return Cause::Authentication;
  }
  if (said.contains("SSL") || said.contains("certificate")) return Cause::Tls;
  return said.contains("FATAL") ? Cause::Other : Cause::Network;
}

/// Drives one of libpq's connection attempts to its end.
bool complete(const auto& poll, const auto& socket, const Interruption& interruption) {
  for (PostgresPollingStatusType status = PGRES_POLLING_WRITING; status != PGRES_POLLING_OK; status = poll()) {
    if (status == PGRES_POLLING_FAILED || socket() < 0) return false;
    await_socket(socket(), status == PGRES_POLLING_READING ? POLLIN : POLLOUT, interruption);
  }
  return true;
}

class PostgresConnection final : public Connection {
 public:
  PostgresConnection(const Profile& profile, const Interruption& interruption)
      : is_postgres_(profile.type().starts_with("postgres")), engine_(is_postgres_ ? "PostgreSQL" : profile.type()) {
    open(profile, interruption);
    c_.PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    c_.PQenterPipelineMode(connection_.get());

    settings_ = {"SET LOCAL timezone = 'UTC'", "SET LOCAL datestyle = 'ISO, MDY'", "SET LOCAL extra_float_digits = 2"};
    if (profile.type() != "redshift") settings_.emplace_back("SET LOCAL standard_conforming_strings = on");
    if (const std::string schema = profile.get("schema"); !schema.empty()) {
      settings_.push_back("SET LOCAL search_path = " + sql_name(schema) + ", public");
    }
  }

  /// One round trip, in a transaction that is rolled back: whatever a query sets is undone, and a pooler in between
  /// may hand each query to another session.
  void run(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    require_query(sql);
    std::size_t preamble = 1 + settings_.size();
    send("BEGIN READ ONLY");
    for (const std::string& setting : settings_) send(setting);
    if (const auto left = interruption.time_left()) {
      // Later than our own cancellation. It is for when this process dies first.
      send(fmt::format("SET LOCAL statement_timeout = {}",
                       std::min<std::chrono::milliseconds>(*left + 1s, 24h).count()));
      ++preamble;
    }
    send(std::string(sql));
    c_.PQsendPipelineSync(connection_.get());
    send("ROLLBACK");
    c_.PQpipelineSync(connection_.get());

    try {
      while (preamble > 0) preamble -= !checked(next_result(interruption));
      c_.PQsetChunkedRowsMode(connection_.get(), rows_per_chunk);
      const bool is_complete = deliver(sink, interruption);
      finish(is_complete ? 2s : 20ms);
    } catch (...) {
      finish(20ms);
      interruption.check();
      throw;
    }
    sink.end();
  }

  /// An advisory lock outlasts a rollback, so the session ends too.
  void run_raw(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    const auto hang_up = [](PostgresConnection* self) { self->connection_.reset(); };
    const std::unique_ptr<PostgresConnection, decltype(hang_up)> at_exit(this);
    run(sql, sink, interruption);
  }

  /// Redshift and others take a key as a hint, and let duplicates in.
  std::vector<std::vector<std::string>> enforced_keys(const TableName& table) override {
    if (!is_postgres_) return {};
    TextRows keys;
    // A key does not cover the tables that inherit from its own, but for partitions.
    run(fmt::format(
            "SELECT k.oid, a.attname FROM pg_constraint k JOIN pg_class t ON t.oid = k.conrelid"
            " JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = ANY (k.conkey)"
            " JOIN pg_index i ON i.indexrelid = k.conindid AND i.indisvalid"
            " WHERE t.oid = to_regclass({}) AND k.contype IN ('p', 'u') AND (t.relkind = 'p' OR NOT t.relhassubclass)",
            sql_string(sql_table(table, postgres_naming))),
        keys, within(10s));
    return keys_in(keys.rows);
  }

  TableSize size_of(const TableName& table, const Interruption& interruption) override {
    if (!is_postgres_) return {};
    TextRows columns;
    // A negative number of distinct values is a fraction of the rows.
    run(fmt::format(
            "SELECT t.reltuples, s.attname, s.n_distinct * CASE WHEN s.n_distinct < 0 THEN -t.reltuples ELSE 1 END"
            " FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace"
            " LEFT JOIN pg_stats s ON s.schemaname = n.nspname AND s.tablename = t.relname"
            " WHERE t.oid = to_regclass({})",
            sql_string(sql_table(table, postgres_naming))),
        columns, interruption);
    return size_in(columns.rows);
  }

  std::vector<ListedTable> tables(const Interruption& interruption) override {
    return listed_tables(
        *this,
        std::string("SELECT n.nspname, t.relname, CASE WHEN t.relkind IN ('v', 'm') THEN 'VIEW' ELSE 'TABLE' END"
                    " FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace"
                    " WHERE t.relkind IN ('r', 'p', 'f', 'v', 'm') AND has_table_privilege(t.oid, 'SELECT')"
                    " AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'")
            .append(is_postgres_ ? " AND NOT t.relispartition" : ""),
        interruption);
  }

  bool has_hung_up() const override { return !connection_; }
  bool is_usable() override { return connection_ && is_quiet(c_.PQsocket(connection_.get())); }

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

  void open(const Profile& profile, const Interruption& interruption) {
    const Endpoint endpoint(profile);
    const bool trusts_system = endpoint.authorities.empty() && endpoint.tls == Tls::VerifyFull;
    const std::vector<std::pair<const char*, std::string>> parameters = {
        {"host", endpoint.host},
        {"port", std::to_string(profile.port(profile.type() == "redshift" ? 5439 : 5432))},
        {"user", profile.get("username")},
        {"password", profile.get("password")},
        {"dbname", profile.get("database")},
        {"sslmode", std::string(name_of(endpoint.tls))},
        {"sslrootcert", trusts_system ? system_authorities() : endpoint.authorities},
        {"sslcert", endpoint.certificate},
        {"sslkey", endpoint.key},
        {"gssencmode", "disable"},
        {"keepalives_idle", "30"},
        {"client_encoding", "UTF8"},
        {"application_name", "steelyard"},
    };
    std::vector<const char*> keys(parameters.size() + 1);
    std::vector<const char*> values(keys.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      keys[i] = parameters[i].first;
      values[i] = parameters[i].second.c_str();
    }
    connection_.reset(c_.PQconnectStartParams(keys.data(), values.data(), 0));

    Interruption limit =
        within(std::min<std::chrono::milliseconds>(endpoint.connect_timeout, interruption.time_left().value_or(1h)));
    limit.cancellation = interruption.cancellation;
    PGconn* const connection = connection_.get();
    try {
      if (complete([&] { return c_.PQconnectPoll(connection); }, [&] { return c_.PQsocket(connection); }, limit)) {
        return;
      }
    } catch (const Error&) {
      interruption.check();
      throw warehouse_failure(engine_, Cause::Network, fmt::format("{} did not answer in time", endpoint.host));
    }
    const std::string_view said = c_.PQerrorMessage(connection);
    throw warehouse_failure(engine_, cause_of_refusal(said), said);
  }

  Error lost() const {
    return warehouse_failure(engine_, Cause::Network,
                             connection_ ? c_.PQerrorMessage(connection_.get()) : "the session ended");
  }

  /// The extended protocol takes one statement, and refuses a second.
  void send(const std::string& sql) {
    if (!c_.PQsendQueryParams(connection_.get(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0)) throw lost();
  }

  /// Null after the last result of each statement.
  Result next_result(const Interruption& interruption) {
    PGconn* const connection = connection_.get();
    if (c_.PQstatus(connection) != CONNECTION_OK) throw lost();
    while (c_.PQisBusy(connection)) {
      await_socket(c_.PQsocket(connection), POLLIN, interruption);
      if (!c_.PQconsumeInput(connection)) throw lost();
    }
    return {c_.PQgetResult(connection), c_.PQclear};
  }

  Result checked(Result result) const {
    if (!result || c_.PQresultStatus(result.get()) != PGRES_FATAL_ERROR) return result;
    const char* state = c_.PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
    const char* said = c_.PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
    throw state && said ? warehouse_failure(engine_, cause_of_state(state), said) : lost();
  }

  /// False if the sink had enough before the rows ended.
  bool deliver(RowSink& sink, const Interruption& interruption) {
    Result chunk = checked(next_result(interruption));
    std::vector<Column> columns(c_.PQnfields(chunk.get()));
    for (int i = 0; i < std::ssize(columns); ++i) {
      columns[i] = {c_.PQfname(chunk.get(), i), type_of(c_.PQftype(chunk.get(), i))};
    }
    sink.begin(columns);
    for (TextCells cells(columns.size()); chunk; chunk = checked(next_result(interruption))) {
      const PGresult* const rows = chunk.get();
      for (int row = 0, count = c_.PQntuples(rows); row < count; ++row) {
        for (int i = 0; i < std::ssize(columns); ++i) {
          const std::size_t length = c_.PQgetlength(rows, row, i);
          if (length == 0 && c_.PQgetisnull(rows, row, i)) {
            cells.set_null(i);
          } else {
            cells.set(i, columns[i].type, {c_.PQgetvalue(rows, row, i), length});
          }
        }
        if (!sink.row(cells.row())) return false;
      }
    }
    return true;
  }

  /// Reads to the end of the round trip. If that takes longer than `patience`, stops the query and hangs up.
  void finish(std::chrono::milliseconds patience) noexcept {
    try {
      const Interruption limit = within(patience);
      for (int syncs = 0; syncs < 2;) {
        const Result result = next_result(limit);
        syncs += result && c_.PQresultStatus(result.get()) == PGRES_PIPELINE_SYNC;
      }
    } catch (const Error&) {
      cancel();
      connection_.reset();
    }
  }

  void cancel() noexcept {
    const std::unique_ptr<PGcancelConn, decltype(&PQcancelFinish)> owner(c_.PQcancelCreate(connection_.get()),
                                                                         c_.PQcancelFinish);
    PGcancelConn* const request = owner.get();
    if (!c_.PQcancelStart(request)) return;
    try {
      complete([&] { return c_.PQcancelPoll(request); }, [&] { return c_.PQcancelSocket(request); }, within(2s));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a server that does not answer has its statement_timeout.
    }
  }

  const Libpq& c_ = loaded<Libpq>();
  bool is_postgres_;
  std::string engine_;
  std::vector<std::string> settings_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, c_.PQfinish};
};

}  // namespace

std::unique_ptr<Connector> postgres_connector(const Profile& profile) {
  return std::make_unique<PlainConnector<PostgresConnection>>(profile);
}

}  // namespace steelyard
