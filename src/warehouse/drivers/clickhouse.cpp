// ClickHouse, through its HTTP interface: rows stream as tab-separated lines.
#include <fmt/format.h>

#include "warehouse/crypto.h"
#include "warehouse/driver.h"
#include "warehouse/read_only.h"
#include "warehouse/web/http_client.h"
#include "warehouse/web/remote_query.h"

namespace steelyard {
namespace {

Type clickhouse_type(std::string_view name) {
  using enum Type;
  for (const std::string_view wrapper : {"LowCardinality(", "Nullable("}) {
    if (name.starts_with(wrapper)) name.remove_prefix(wrapper.size());
  }
  if (name.starts_with("SimpleAggregateFunction(")) return clickhouse_type(name.substr(name.find(", ") + 2));
  if (name.starts_with("DateTime")) return name.contains('\'') ? DateTimeTz : DateTime;
  return type_by_prefix(name, {{"bool", Boolean},
                               {"interval", Opaque},
                               {"int", Integer},
                               {"uint", Integer},
                               {"decimal", Decimal},
                               {"float", Float},
                               {"string", String},
                               {"fixedstring", String},
                               {"enum", String},
                               {"uuid", String},
                               {"date", Date},
                               {"time", Time}});
}

void unescape(std::string_view field, std::string& out) {
  constexpr std::string_view letters = "bfnrt0";
  constexpr std::string_view meanings{"\b\f\n\r\t\0", 6};
  for (std::size_t i = 0; i < field.size(); ++i) {
    const bool is_escape = field[i] == '\\' && i + 1 < field.size();
    const char c = field[is_escape ? ++i : i];
    out += is_escape && letters.contains(c) ? meanings[letters.find(c)] : c;
  }
}

Error failure(std::string_view said) {
  said.remove_prefix(said.contains("Code: ") ? said.find("Code: ") : 0);
  const Cause cause = cause_marked(said, {{"(UNKNOWN_TABLE)", Cause::MissingTable},
                                          {"(UNKNOWN_DATABASE)", Cause::MissingTable},
                                          {"(UNKNOWN_IDENTIFIER)", Cause::MissingColumn},
                                          {"(AUTHENTICATION_FAILED)", Cause::Authentication},
                                          {"(REQUIRED_PASSWORD)", Cause::Authentication},
                                          {"(ACCESS_DENIED)", Cause::Permission},
                                          {"(READONLY)", Cause::Permission}});
  Error error = warehouse_failure("ClickHouse", cause,
                                  said.substr(0, std::min(said.find(" In scope "), said.find(" in scope "))));
  if (said.contains("Cannot modify")) {
    error.hint = "Give the user `readonly = 2`, which lets a query choose its settings.";
  }
  return error;
}

/// Reads the format TabSeparatedWithNamesAndTypes.
class LineReader {
 public:
  explicit LineReader(RowSink& sink) : sink_(sink) {}

  /// Takes the whole lines off `body`. False once the sink has enough.
  bool consume(std::string& body) {
    std::string_view rest = body;
    for (std::size_t end = 0; wants_more_ && (end = rest.find('\n')) != std::string_view::npos;
         rest.remove_prefix(end + 1)) {
      const std::string_view line = rest.substr(0, end);
      // A failure after the first rows comes in the body. No value holds a bare carriage return, as its frame does.
      if (line.ends_with('\r') || (line.starts_with("Code: ") && line.contains(". DB::Exception: "))) {
        const std::size_t message = rest.find("Code: ");
        if (message != std::string_view::npos && rest.substr(message).contains('\n')) throw failure(rest);
        break;
      }
      read(line);
    }
    body.erase(0, body.size() - rest.size());
    return wants_more_;
  }

  bool has_begun() const { return lines_ >= 2; }
  bool wants_more() const { return wants_more_; }

 private:
  void read(std::string_view line) {
    fields_.clear();
    for (std::size_t start = 0, end = 0; end < line.size() || start == 0; start = end + 1) {
      end = std::min(line.find('\t', start), line.size());
      fields_.push_back(line.substr(start, end - start));
    }
    if (++lines_ == 1) columns_.resize(fields_.size());
    if (fields_.size() != columns_.size()) throw failure("A line of the result does not fit its columns");
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (lines_ == 1) unescape(fields_[i], columns_[i].name);
      if (lines_ == 2) columns_[i].type = clickhouse_type(fields_[i]);
      if (lines_ > 2) set_cell(i, columns_[i].type, fields_[i]);
    }
    if (lines_ == 2) {
      cells_ = TextCells(columns_.size());
      sink_.begin(columns_);
    }
    if (lines_ > 2) wants_more_ = sink_.row(cells_.row());
  }

  void set_cell(std::size_t index, Type type, std::string_view field) {
    if (field == "\\N") {
      cells_.set_null(index);
    } else if (type == Type::String && field.contains('\\')) {
      cells_.write(index, type, [&](std::string& out) { unescape(field, out); });
    } else {
      cells_.set(index, type, field);
    }
  }

  RowSink& sink_;
  std::vector<Column> columns_;
  std::vector<std::string_view> fields_;
  TextCells cells_;
  std::size_t lines_ = 0;
  bool wants_more_ = true;
};

class ClickHouseConnection final : public Connection {
 public:
  ClickHouseConnection(const Profile& profile, const Interruption& /*interruption*/)
      : http_("ClickHouse", profile, {"localhost", 8123, 8443}),
        database_(profile.get("database", profile.get("schema"))),
        headers_{
            {"Authorization", "Basic " + base64(profile.get("username", "default") + ':' + profile.get("password"))},
            {"Content-Type", "text/plain; charset=utf-8"}} {}

  void run(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    require_query(sql);
    const std::string id = random_uuid();
    const std::string settings = url_encoded({
        {"query_id", id},
        {"database", database_},
        {"default_format", "TabSeparatedWithNamesAndTypes"},
        {"date_time_output_format", "iso"},
        {"output_format_decimal_trailing_zeros", "1"},
        {"session_timezone", "UTC"},
        // Otherwise an outer join fills in zeros and empty strings.
        {"join_use_nulls", "1"},
        {"max_execution_time", seconds_allowed(interruption)},
        {"timeout_overflow_mode", "throw"},
        {"cancel_http_readonly_queries_on_client_close", "1"},
        {"readonly", "2"},
    });
    RunningQuery query([&](const Interruption& limit) {
      http_.send({"POST", "/", headers_, fmt::format("KILL QUERY WHERE query_id = '{}' ASYNC", id)}, limit);
    });
    LineReader reader(sink);
    const HttpResponse response = http_.send({"POST", "/?" + settings, headers_, std::string(sql)}, interruption,
                                             [&](std::string& body) { return reader.consume(body); });
    if (reader.wants_more()) query.has_ended();
    if (response.body.contains("Code: ")) throw failure(response.body);
    if (!response.is_ok()) throw http_.failure(response);
    if (!reader.has_begun() || !response.body.empty()) throw http_.failure(Cause::Network, "the result was cut short");
    sink.end();
  }

  std::vector<ListedTable> tables(const Interruption& interruption) override {
    return listed_tables(*this,
                         "SELECT database, name, engine FROM system.tables WHERE lower(database) NOT IN ('system', "
                         "'information_schema')",
                         interruption);
  }

 private:
  HttpClient http_;
  std::string database_;
  std::vector<std::pair<std::string, std::string>> headers_;
};

}  // namespace

std::unique_ptr<Connector> clickhouse_connector(const Profile& profile) {
  return std::make_unique<PlainConnector<ClickHouseConnection>>(profile);
}

}  // namespace steelyard
