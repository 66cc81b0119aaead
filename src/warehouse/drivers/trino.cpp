// Trino, through its client protocol: a statement is posted, and each response links to the next.
#include <algorithm>
#include <optional>

#include "base/calendar.h"
#include "result/text_rows.h"
#include "warehouse/crypto.h"
#include "warehouse/driver.h"
#include "warehouse/read_only.h"
#include "warehouse/web/http_client.h"
#include "warehouse/web/remote_query.h"

namespace steelyard {
namespace {

Type trino_type(std::string_view name) {
  using enum Type;
  if (name.ends_with("with time zone")) return name.starts_with("timestamp") ? DateTimeTz : Opaque;
  return type_by_prefix(name, {{"boolean", Boolean},
                               {"tinyint", Integer},
                               {"smallint", Integer},
                               {"integer", Integer},
                               {"bigint", Integer},
                               {"decimal", Decimal},
                               {"real", Float},
                               {"double", Float},
                               {"varchar", String},
                               {"char", String},
                               {"uuid", String},
                               {"date", Date},
                               {"timestamp", DateTime},
                               {"time", Time}});
}

/// A timestamp comes in the zone that it was stored with: `2024-01-31 13:05:00.000 Europe/Berlin`, or `... +01:00`.
/// Nothing for an unknown zone, and for the hour that a zone has twice.
std::optional<Moment> instant_of(const std::string& text) {
  namespace chrono = std::chrono;
  const std::string local = text.substr(0, text.rfind(' '));
  const std::string zone(trim(std::string_view(text).substr(local.size())));
  const bool is_offset = zone.starts_with('+') || zone.starts_with('-');
  const std::optional<Moment> moment = Moment::parse(is_offset ? local + zone : local);
  if (!moment || is_offset || zone == "UTC") return moment;
  try {
    const chrono::local_time<chrono::microseconds> reading{chrono::microseconds(moment->microseconds)};
    return Moment{chrono::locate_zone(zone)->to_sys(reading).time_since_epoch().count()};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void decode_trino_cell(TextCells& cells, std::size_t index, Type type, const Json& value) {
  if (const std::optional<Moment> instant = type == Type::DateTimeTz ? instant_of(value.text()) : std::nullopt) {
    cells.set_timestamp(index, type, instant->microseconds);
  } else {
    JsonRows::decode_text(cells, index, type, value);
  }
}

class TrinoConnection final : public Connection {
 public:
  TrinoConnection(const Profile& profile, const Interruption& /*interruption*/)
      : http_("Trino", profile, {"localhost", 8080, 443}) {
    const std::string user = profile.get("username", "steelyard");
    const std::string password = profile.get("password");
    const std::string token = profile.get("token");
    // A URI's path is catalog/schema. Beside a `catalog`, a `database` is the schema.
    const std::string place = profile.get("catalog") + '/' + profile.get("database");
    std::vector<std::string_view> parts = split(place, "/");
    parts.resize(2);
    headers_ = {
        {"X-Trino-User", token.empty() ? user : profile.get("username")},
        {"X-Trino-Catalog", std::string(parts[0])},
        {"X-Trino-Schema", profile.get("schema", parts[1])},
        {"X-Trino-Source", "steelyard"},
        {"X-Trino-Time-Zone", "UTC"},
        // Without it, every timestamp is rounded to milliseconds.
        {"X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME"},
        {"Content-Type", "text/plain; charset=utf-8"},
        {"Authorization", !token.empty()     ? "Bearer " + token
                          : password.empty() ? ""
                                             : "Basic " + base64(user + ':' + password)},
    };
  }

  /// Trino takes one statement, with no semicolon, and one that starts as a query can't write.
  void run(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    require_query(sql);
    stream(without_ending(sql), sink, interruption);
    sink.end();
  }

  TableSize size_of(const TableName& table, const Interruption& interruption) override {
    // Its columns are a column's name, its bytes, its distinct values, its fraction of NULLs, and the table's rows.
    TextRows statistics;
    stream("SHOW STATS FOR " + sql_table(table, standard_naming), statistics, interruption);
    for (std::vector<std::string>& row : statistics.rows) row = {row.at(4), row[0], row[2]};
    return size_in(statistics.rows);
  }

  std::vector<ListedTable> tables(const Interruption& interruption) override {
    return listed_tables(*this, standard_table_listing, interruption);
  }

 private:
  void stream(std::string_view sql, RowSink& sink, const Interruption& interruption) {
    Json page = fetch({"POST", "/v1/statement", headers_, std::string(sql)}, interruption);
    std::string next = next_path(page);
    RunningQuery query([&](const Interruption& limit) { http_.send({"DELETE", next, headers_}, limit); });
    for (std::optional<JsonRows> rows;; page = fetch({"GET", next, headers_}, interruption)) {
      next = next_path(page);
      if (next.empty()) query.has_ended();
      if (!rows && page["columns"].is_array()) rows.emplace(columns_of(page), sink, decode_trino_cell);
      if (next.empty() && !rows) throw http_.failure(Cause::Other, "the query ended with no result");
      if ((rows && !rows->deliver(page["data"])) || next.empty()) break;
    }
  }

  Json fetch(const HttpRequest& request, const Interruption& interruption) {
    Json page = http_.json_of(http_.send(request, interruption));
    const Json& error = page["error"];
    if (error.is_null()) return page;
    const Cause cause = cause_marked(error["errorName"].text(), {{"TABLE_NOT_FOUND", Cause::MissingTable},
                                                                 {"SCHEMA_NOT_FOUND", Cause::MissingTable},
                                                                 {"CATALOG_NOT_FOUND", Cause::MissingTable},
                                                                 {"COLUMN_NOT_FOUND", Cause::MissingColumn},
                                                                 {"PERMISSION_DENIED", Cause::Permission}});
    throw http_.failure(cause, error["message"].text());
  }

  /// Only the link's path is followed, so credentials go to no other host, and a proxy in between is kept.
  static std::string next_path(const Json& page) {
    const std::string& link = page["nextUri"].text();
    return link.substr(std::min(link.find('/', std::string_view("https://").size()), link.size()));
  }

  static std::vector<Column> columns_of(const Json& page) {
    std::vector<Column> columns;
    for (const Json& column : page["columns"].items()) {
      columns.push_back({column["name"].text(), trino_type(column["type"].text())});
    }
    return columns;
  }

  HttpClient http_;
  std::vector<std::pair<std::string, std::string>> headers_;
};

}  // namespace

std::unique_ptr<Connector> trino_connector(const Profile& profile) {
  return std::make_unique<PlainConnector<TrinoConnection>>(profile);
}

}  // namespace steelyard
