// MySQL and the warehouses that speak its protocol, through MariaDB Connector/C.
#include <fcntl.h>
#include <fmt/format.h>
#include <mariadb/errmsg.h>
#include <mariadb/mysql.h>
#include <mariadb/mysqld_error.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "base/installation.h"
#include "result/text_cells.h"
#include "result/text_rows.h"
#include "warehouse/crypto.h"
#include "warehouse/driver.h"
#include "warehouse/endpoint.h"
#include "warehouse/failure.h"
#include "warehouse/library.h"
#include "warehouse/read_only.h"
#include "warehouse/watchdog.h"

namespace steelyard {
namespace {

using namespace std::chrono_literals;

struct MariaDb {
  /// The first `mysql_init` would do this, but not safely among threads.
  MariaDb() { mysql_server_init(0, nullptr, nullptr); }

  Library library{"mariadb", "3"};
  STEELYARD_IMPORT(mysql_close);
  STEELYARD_IMPORT(mysql_errno);
  STEELYARD_IMPORT(mysql_error);
  STEELYARD_IMPORT(mysql_fetch_fields);
  STEELYARD_IMPORT(mysql_fetch_lengths);
  STEELYARD_IMPORT(mysql_fetch_row);
  STEELYARD_IMPORT(mysql_free_result);
  STEELYARD_IMPORT(mysql_get_server_info);
  STEELYARD_IMPORT(mysql_get_socket);
  STEELYARD_IMPORT(mysql_get_ssl_cipher);
  STEELYARD_IMPORT(mysql_init);
  STEELYARD_IMPORT(mysql_num_fields);
  STEELYARD_IMPORT(mysql_options);
  STEELYARD_IMPORT(mysql_real_connect);
  STEELYARD_IMPORT(mysql_real_query);
  STEELYARD_IMPORT(mysql_server_init);
  STEELYARD_IMPORT(mysql_thread_id);
  STEELYARD_IMPORT(mysql_use_result);
};

/// Opaque stands for bytes.
Type type_of(const MYSQL_FIELD& field) {
  constexpr unsigned binary_character_set = 63;
  switch (field.type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
    case MYSQL_TYPE_YEAR: return Type::Integer;
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL: return Type::Decimal;
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE: return Type::Float;
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_NEWDATE: return Type::Date;
    case MYSQL_TYPE_TIME: return Type::Time;
    case MYSQL_TYPE_DATETIME: return Type::DateTime;
    case MYSQL_TYPE_TIMESTAMP: return Type::DateTimeTz;
    case MYSQL_TYPE_NULL: return Type::Unknown;
    case MYSQL_TYPE_JSON: return Type::String;
    default: return field.charsetnr == binary_character_set ? Type::Opaque : Type::String;
  }
}

Cause cause_of(unsigned code) {
  switch (code) {
    case ER_ACCESS_DENIED_ERROR: return Cause::Authentication;
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION: return Cause::Permission;
    case ER_NO_SUCH_TABLE: return Cause::MissingTable;
    case ER_BAD_FIELD_ERROR: return Cause::MissingColumn;
    case CR_SSL_CONNECTION_ERROR: return Cause::Tls;
    case ER_SERVER_SHUTDOWN:
    case CR_CONNECTION_ERROR:
    case CR_CONN_HOST_ERROR:
    case CR_UNKNOWN_HOST:
    case CR_SERVER_GONE_ERROR:
    case CR_SERVER_LOST: return Cause::Network;
    default: return Cause::Other;
  }
}

/// One connection to the server, with blocking calls.
class Link {
 public:
  Link(const Profile& profile, const Interruption& interruption)
      : engine_(profile.type() == "mysql" ? "MySQL" : profile.type()) {
    const Endpoint endpoint(profile);
    configure(endpoint, interruption);
    const bool is_socket = endpoint.host.starts_with('/');
    const bool is_mpp = profile.type() == "starrocks" || profile.type() == "doris";
    const int port = profile.port(is_mpp ? 9030 : profile.type() == "tidb" ? 4000 : 3306);
    const std::string database = profile.get("database", profile.get("schema"));
    const std::string catalog = is_mpp && !database.empty() ? profile.get("catalog") : "";
    if (!c_.mysql_real_connect(handle(), is_socket ? "localhost" : endpoint.host.c_str(),
                               profile.get("username").c_str(), profile.get("password").c_str(),
                               (catalog.empty() ? database : catalog + "." + database).c_str(), port,
                               is_socket ? endpoint.host.c_str() : nullptr, 0)) {
      interruption.check();
      throw failure();
    }
    if (endpoint.tls >= Tls::Require && !c_.mysql_get_ssl_cipher(handle())) {
      throw warehouse_failure(engine_, Cause::Tls, "the server offers no TLS");
    }
  }

  MYSQL* handle() const { return handle_.get(); }

  void send(std::string_view sql) const {
    if (c_.mysql_real_query(handle(), sql.data(), sql.size()) != 0) throw failure();
  }

  Error failure() const {
    const std::string_view said = c_.mysql_error(handle());
    // A server that dies under TLS is reported as a failure of TLS.
    const bool is_cut_off = said.contains("unexpected eof") || said.contains("reset by peer");
    return warehouse_failure(engine_, is_cut_off ? Cause::Network : cause_of(c_.mysql_errno(handle())), said);
  }

 private:
  void configure(const Endpoint& endpoint, const Interruption& interruption) {
    const auto set = [&](mysql_option option, auto value) { c_.mysql_options(handle(), option, &value); };
    const auto set_text = [&](mysql_option option, const std::string& text) {
      if (!text.empty()) c_.mysql_options(handle(), option, text.c_str());
    };
    const auto left = std::chrono::ceil<std::chrono::seconds>(interruption.time_left().value_or(1h));
    set(MYSQL_OPT_CONNECT_TIMEOUT, static_cast<unsigned>(std::min(endpoint.connect_timeout, left).count()));
    set(MYSQL_OPT_PROTOCOL, endpoint.host.starts_with('/') ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP);
    // Otherwise the server could ask for any file of this machine.
    set(MYSQL_OPT_LOCAL_INFILE, 0U);
    set_text(MYSQL_PLUGIN_DIR, installed_path("lib/steelyard/mariadb"));
    set_text(MYSQL_SET_CHARSET_NAME, "utf8mb4");
    set(MYSQL_OPT_SSL_ENFORCE, static_cast<my_bool>(endpoint.tls != Tls::Disable));
    set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, static_cast<my_bool>(endpoint.tls >= Tls::VerifyCa));
    if (endpoint.tls == Tls::Disable) return;
    // Given no authorities, the library trusts any certificate from this machine.
    const bool trusts_system = endpoint.authorities.empty() && endpoint.tls >= Tls::VerifyCa;
    set_text(MYSQL_OPT_SSL_CA, trusts_system ? system_authorities() : endpoint.authorities);
    set_text(MYSQL_OPT_SSL_CERT, endpoint.certificate);
    set_text(MYSQL_OPT_SSL_KEY, endpoint.key);
  }

  const MariaDb& c_ = loaded<MariaDb>();
  std::string engine_;
  std::unique_ptr<MYSQL, decltype(&mysql_close)> handle_{c_.mysql_init(nullptr), c_.mysql_close};
};

/// A second descriptor of a link's socket. The library closes its own on a failure, and the number may be used again.
struct Socket {
  ~Socket() { close(descriptor); }

  int descriptor;
};

class MySqlConnection final : public Connection {
 public:
  MySqlConnection(const Profile& profile, const Interruption& interruption)
      : profile_(profile),
        is_mysql_(profile.type() == "mysql" || profile.type() == "mariadb"),
        link_(profile, interruption),
        socket_{fcntl(c_.mysql_get_socket(link_.handle()), F_DUPFD_CLOEXEC, 0)},
        id_(c_.mysql_thread_id(link_.handle())) {
    const Watchdog watchdog(interruption, [this] { abandon(); });
    link_.send("SET time_zone = '+00:00'");
    if (is_mysql_) link_.send("SET SESSION TRANSACTION READ ONLY");
    // Strings are printed with backslash escapes, whatever the server's own mode.
    if (is_mysql_ || profile.type() == "tidb") {
      link_.send(
          "SET sql_mode = TRIM(BOTH ',' FROM REPLACE(CONCAT(@@sql_mode, ','), 'NO_BACKSLASH_ESCAPES,', '')), "
          "autocommit = 1");
    }
  }

  void run(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    try {
      const Watchdog watchdog(interruption, [this] { abandon(); });
      limit_time(interruption);
      require_reading_query(sql, [&](std::string_view probe, RowSink& none) { stream(probe, none); });
      stream(sql, sink);
    } catch (const Error&) {
      interruption.check();
      throw;
    }
    sink.end();
  }

  /// Named locks and variables outlast a rollback, so the session ends, which rolls its transaction back too.
  void run_raw(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    const auto hang_up = [](MySqlConnection* self) { self->hang_up(); };
    const std::unique_ptr<MySqlConnection, decltype(hang_up)> at_exit(this);
    if (is_mysql_) {
      const Watchdog watchdog(interruption, [this] { abandon(); });
      link_.send("START TRANSACTION READ ONLY");
    }
    run(sql, sink, interruption);
  }

  std::vector<std::vector<std::string>> enforced_keys(const TableName& table) override {
    if (!is_mysql_ && profile_.type() != "tidb") return {};
    const Interruption limit = within(10s);
    const Watchdog watchdog(limit, [this] { abandon(); });
    TextRows indexes;
    stream("SHOW INDEX FROM " + sql_table(table, mysql_naming), indexes);
    std::vector<std::vector<std::string>> key_columns;
    for (const auto& index : indexes.rows) {
      const bool is_unique = index.at(1) == "0";
      if (is_unique) key_columns.push_back({index.at(2), index.at(4)});
    }
    return keys_in(key_columns);
  }

  std::vector<ListedTable> tables(const Interruption& interruption) override {
    constexpr const char* but_its_own =
        " AND LOWER(table_schema) NOT IN ('performance_schema', 'metrics_schema', 'mysql', 'sys')";
    return listed_tables(*this, std::string(standard_table_listing) + but_its_own, interruption);
  }

  bool has_hung_up() const override { return is_abandoned_; }
  bool is_usable() override { return !is_abandoned_ && is_quiet(c_.mysql_get_socket(link_.handle())); }

 private:
  /// False if that was done before.
  bool hang_up() noexcept {
    if (is_abandoned_.exchange(true)) return false;
    shutdown(socket_.descriptor, SHUT_RDWR);
    return true;
  }

  /// Has the server stop the query, and ends any wait for it. May be called from another thread.
  void abandon() noexcept {
    if (!hang_up()) return;
    try {
      Link(profile_, within(2s)).send(fmt::format("KILL QUERY {}", id_));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the query has ended, or will at its time limit.
    }
  }

  /// For when this process dies first. It is in whole seconds, so that it seldom needs setting again.
  void limit_time(const Interruption& interruption) {
    const auto left = interruption.time_left();
    const std::chrono::seconds limit = left ? std::chrono::ceil<std::chrono::seconds>(*left) + 1s : 0s;
    if (limit == time_limit_) return;
    if (std::string_view(c_.mysql_get_server_info(link_.handle())).contains("MariaDB")) {
      link_.send(fmt::format("SET max_statement_time = {}", limit.count()));
    } else if (is_mysql_ || profile_.type() == "tidb") {
      link_.send(fmt::format("SET max_execution_time = {}", limit.count() * 1000));
    } else {
      link_.send(fmt::format("SET query_timeout = {}", left ? std::to_string(limit.count()) : "DEFAULT"));
    }
    time_limit_ = limit;
  }

  void stream(std::string_view sql, RowSink& sink) {
    link_.send(sql);
    // Freeing a result reads all the rows that are left, so a query that has any is stopped first.
    bool has_ended = false;
    const auto release = [&](MYSQL_RES* rows) {
      if (!has_ended && c_.mysql_fetch_row(rows)) abandon();
      c_.mysql_free_result(rows);
    };
    const std::unique_ptr<MYSQL_RES, decltype(release)> result(c_.mysql_use_result(link_.handle()), release);
    if (!result) throw link_.failure();

    std::vector<Column> columns;
    for (const MYSQL_FIELD& field : std::span(c_.mysql_fetch_fields(result.get()), c_.mysql_num_fields(result.get()))) {
      columns.push_back({field.name, type_of(field)});
    }
    sink.begin(columns);
    TextCells cells(columns.size());
    while (MYSQL_ROW values = c_.mysql_fetch_row(result.get())) {
      const unsigned long* lengths = c_.mysql_fetch_lengths(result.get());
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (!values[i]) {
          cells.set_null(i);
        } else if (columns[i].type == Type::Opaque) {
          cells.set_bytes(i, {values[i], lengths[i]});
        } else {
          cells.set(i, columns[i].type, {values[i], lengths[i]});
        }
      }
      if (!sink.row(cells.row())) return;
    }
    has_ended = true;
    if (c_.mysql_errno(link_.handle()) != 0) throw link_.failure();
  }

  const MariaDb& c_ = loaded<MariaDb>();
  const Profile& profile_;
  /// As against the other engines that speak its protocol.
  bool is_mysql_;
  Link link_;
  Socket socket_;
  unsigned long id_;
  std::chrono::seconds time_limit_{0};
  std::atomic<bool> is_abandoned_ = false;
};

}  // namespace

std::unique_ptr<Connector> mysql_connector(const Profile& profile) {
  return std::make_unique<PlainConnector<MySqlConnection>>(profile);
}

}  // namespace steelyard
