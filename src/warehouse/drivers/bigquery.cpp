// BigQuery, through its REST API: a job is inserted under an id of ours, and its results are paged.
#include <fmt/format.h>

#include <optional>

#include "base/document.h"
#include "base/files.h"
#include "base/number_text.h"
#include "warehouse/crypto.h"
#include "warehouse/driver.h"
#include "warehouse/read_only.h"
#include "warehouse/uri.h"
#include "warehouse/web/bearer.h"
#include "warehouse/web/remote_query.h"

namespace steelyard {
namespace {

Type bigquery_type(const Json& field) {
  using enum Type;
  if (field["mode"].text() == "REPEATED") return Opaque;
  return type_by_prefix(field["type"].text(), {{"bool", Boolean},
                                               {"interval", Opaque},
                                               {"int", Integer},
                                               {"numeric", Decimal},
                                               {"bignumeric", Decimal},
                                               {"float", Float},
                                               {"string", String},
                                               {"datetime", DateTime},
                                               {"date", Date},
                                               {"timestamp", DateTimeTz},
                                               {"time", Time}});
}

/// Takes off the wrapping, `{"f": [...]}` around a row or a record and `{"v": ...}` around a value.
Json unwrapped(Json value) {
  if (value.is_object() && value.members().size() == 1) return unwrapped(std::move(value.members().front().value));
  for (Json& item : value.items()) item = unwrapped(std::move(item));
  return value;
}

void decode_bigquery_cell(TextCells& cells, std::size_t index, Type type, const Json& value) {
  if (const auto microseconds = type == Type::DateTimeTz ? number_in<std::int64_t>(value.text()) : std::nullopt) {
    cells.set_timestamp(index, type, *microseconds);
  } else {
    JsonRows::decode_text(cells, index, type, value);
  }
}

/// A service account's key file, or the one that `gcloud auth application-default login` writes.
Json read_credentials(const Profile& profile) {
  if (!profile.get("token").empty()) return {};
  profile.require("credentials_path");
  const std::string text = read_file(profile.file("credentials_path"));
  try {
    return parse_json(text);
  } catch (const Error&) {
    throw profile.invalid("has a `credentials_path` that is not a JSON key file.");
  }
}

HttpRequest grant(const Profile& profile, const Json& credentials) {
  constexpr const char* google = "https://oauth2.googleapis.com/token";
  const std::string endpoint = credentials["token_uri"].is_string() ? credentials["token_uri"].text() : google;
  if (credentials["type"].text() == "authorized_user") {
    return {"POST",
            endpoint,
            {},
            url_encoded({{"grant_type", "refresh_token"},
                         {"client_id", credentials["client_id"].text()},
                         {"client_secret", credentials["client_secret"].text()},
                         {"refresh_token", credentials["refresh_token"].text()}})};
  }
  const std::optional<RsaKey> key = RsaKey::read(credentials["private_key"].text(), "");
  if (!key) throw profile.invalid("has a `credentials_path` that holds no service account's private key.");
  const std::string assertion = key->signed_token(Json::object(
      {{"iss", credentials["client_email"]}, {"aud", google}, {"scope", "https://www.googleapis.com/auth/bigquery"}}));
  return {"POST",
          endpoint,
          {},
          url_encoded({{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"}, {"assertion", assertion}})};
}

class BigQueryConnection final : public Connection {
 public:
  BigQueryConnection(const Profile& profile, const Interruption& /*interruption*/)
      : profile_(profile),
        credentials_(read_credentials(profile)),
        project_(credentials_["project_id"].is_string() ? profile.get("project", credentials_["project_id"].text())
                                                        : profile.require("project")),
        root_("/bigquery/v2/projects/" + percent_encoded(project_)),
        http_("BigQuery", profile, {"bigquery.googleapis.com"}),
        api_(http_, profile.get("token"), [this] { return grant(profile_, credentials_); }) {}

  void run(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    require_query(sql);
    if (sql.contains(';')) refuse_script(sql, interruption);

    const std::string id = "steelyard-" + random_uuid();
    std::string location = profile_.get("location");
    RunningQuery query([&](const Interruption& limit) {
      api_.send(fmt::format("{}/jobs/{}/cancel?{}", root_, id, url_encoded({{"location", location}})), Json::object(),
                limit);
    });
    // A conflict says that an earlier attempt at this very request got through.
    const HttpResponse inserted = api_.send(root_ + "/jobs", job(id, sql, false, interruption), interruption);
    if (inserted.status != 409) location = json_of(inserted)["jobReference"]["location"].text();

    const auto page_at = [&](std::string_view token) {
      const std::string options =
          url_encoded({{"location", location}, {"pageToken", token}, {"formatOptions.useInt64Timestamp", "true"}});
      return json_of(api_.send(fmt::format("{}/queries/{}?{}", root_, id, options), {}, interruption));
    };
    Json page = page_at("");
    for (; !page["jobComplete"].is_true(); page = page_at("")) query.wait(interruption);
    query.has_ended();

    std::vector<Column> columns;
    for (const Json& field : page["schema"]["fields"].items()) {
      columns.push_back({field["name"].text(), bigquery_type(field)});
    }
    JsonRows rows(std::move(columns), sink, decode_bigquery_cell);
    for (; rows.deliver(unwrapped(page["rows"])); page = page_at(page["pageToken"].text())) {
      if (!page["pageToken"].is_blank()) continue;
      rows.expect_total(page["totalRows"]);
      break;
    }
    sink.end();
  }

  std::vector<ListedTable> tables(const Interruption& interruption) override {
    const std::string dataset = sql_name(profile_.require("dataset"), escaped_naming);
    return listed_tables(
        *this, fmt::format("SELECT table_schema, table_name, table_type FROM {}.INFORMATION_SCHEMA.TABLES", dataset),
        interruption);
  }

 private:
  Json job(const std::string& id, std::string_view sql, bool is_dry_run, const Interruption& interruption) const {
    Json query = Json::object({{"query", sql}, {"useLegacySql", false}});
    query.set_unless_blank("maximumBytesBilled", profile_.get("maximum_bytes_billed"));
    if (const std::string dataset = profile_.get("dataset"); !dataset.empty()) {
      query.set("defaultDataset", Json::object({{"projectId", project_}, {"datasetId", dataset}}));
    }
    Json configuration = Json::object({{"query", query}, {"dryRun", is_dry_run}});
    if (const std::string seconds = seconds_allowed(interruption); !seconds.empty()) {
      configuration.set("jobTimeoutMs", seconds + "000");
    }
    Json reference = Json::object({{"projectId", project_}, {"jobId", id}});
    reference.set_unless_blank("location", profile_.get("location"));
    return Json::object({{"jobReference", reference}, {"configuration", configuration}});
  }

  /// BigQuery would run every statement of a script, so it is asked what the text is.
  void refuse_script(std::string_view sql, const Interruption& interruption) {
    const Json plan = json_of(api_.send(root_ + "/jobs", job(random_uuid(), sql, true, interruption), interruption));
    if (plan["statistics"]["query"]["statementType"].text() != "SELECT") throw not_one_select();
  }

  Json json_of(const HttpResponse& response) const {
    if (response.status != 400 && response.status != 404) return http_.json_of(response);
    const std::string said = message_in(response);
    throw http_.failure(cause_marked(said, {{"Not found: Table", Cause::MissingTable},
                                            {"Not found: Dataset", Cause::MissingTable},
                                            {"Unrecognized name", Cause::MissingColumn},
                                            {"not found inside", Cause::MissingColumn}}),
                        said);
  }

  const Profile& profile_;
  Json credentials_;
  std::string project_;
  std::string root_;
  HttpClient http_;
  BearerClient api_;
};

}  // namespace

std::unique_ptr<Connector> bigquery_connector(const Profile& profile) {
  return std::make_unique<PlainConnector<BigQueryConnection>>(profile);
}

}  // namespace steelyard
