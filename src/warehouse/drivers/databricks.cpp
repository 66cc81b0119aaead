// Databricks SQL warehouses, through the Statement Execution API.
#include "warehouse/crypto.h"
#include "warehouse/driver.h"
#include "warehouse/uri.h"
#include "warehouse/web/bearer.h"
#include "warehouse/web/remote_query.h"

namespace steelyard {
namespace {

/// `name` is a type as SQL writes it.
Type databricks_type(std::string_view name) {
  using enum Type;
  return type_by_prefix(name, {{"boolean", Boolean},
                               {"interval", Opaque},
                               {"tinyint", Integer},
                               {"smallint", Integer},
                               {"int", Integer},
                               {"bigint", Integer},
                               {"decimal", Decimal},
                               {"float", Float},
                               {"double", Float},
                               {"string", String},
                               {"varchar", String},
                               {"char", String},
                               {"date", Date},
                               {"timestamp_ntz", DateTime},
                               {"timestamp", DateTimeTz},
                               {"time", Time}});
}

/// For a service principal.
HttpRequest client_grant(const Profile& profile) {
  if (profile.get("client_id").empty()) {
    throw profile.invalid("needs a token as `password`, or `client_id` and `client_secret`.");
  }
  const std::string credentials = base64(profile.get("client_id") + ':' + profile.require("client_secret"));
  return {"POST",
          "/oidc/v1/token",
          {{"Authorization", "Basic " + credentials}},
          "grant_type=client_credentials&scope=all-apis"};
}

class DatabricksConnection final : public RemoteConnection {
 public:
  DatabricksConnection(const Profile& profile, const Interruption& /*interruption*/)
      : profile_(profile),
        http_("Databricks", profile, {.host = ""}),
        api_(http_, profile.get("token", profile.get("password")), [&profile] { return client_grant(profile); }) {}

 private:
  Json call(std::string path, const Json& body, const Interruption& interruption) {
    return http_.json_of(api_.send(std::move(path), body, interruption));
  }

  Json request_for(std::string_view sql) const {
    // The id, or the HTTP path that ends in it.
    const std::string warehouse =
        profile_.get("http_path").empty() ? profile_.require("warehouse") : profile_.get("http_path");
    Json request = Json::object({{"statement", sql},
                                 {"warehouse_id", warehouse.substr(warehouse.rfind('/') + 1)},
                                 {"format", "JSON_ARRAY"},
                                 {"disposition", to_upper(profile_.get("disposition", "inline"))},
                                 // The id that cancelling needs comes only with the first response.
                                 {"wait_timeout", "0s"}});
    request.set_unless_blank("catalog", profile_.get("catalog"));
    request.set_unless_blank("schema", profile_.get("schema", profile_.get("database")));
    return request;
  }

  Json execute(std::string_view sql, const Interruption& interruption) {
    Json statement = call("/api/2.0/sql/statements", request_for(sql), interruption);
    const std::string path = "/api/2.0/sql/statements/" + percent_encoded(statement["statement_id"].text());
    RunningQuery query([&](const Interruption& limit) { api_.send(path + "/cancel", Json::object(), limit); });
    const auto state = [&] { return statement["status"]["state"].text(); };
    while (state() == "PENDING" || state() == "RUNNING") {
      query.wait(interruption);
      statement = call(path, {}, interruption);
    }
    query.has_ended();
    if (state() == "SUCCEEDED") return statement;

    const std::string& said = statement["status"]["error"]["message"].text();
    const Cause cause = cause_marked(said, {{"TABLE_OR_VIEW_NOT_FOUND", Cause::MissingTable},
                                            {"UNRESOLVED_COLUMN", Cause::MissingColumn},
                                            {"INSUFFICIENT_PERMISSIONS", Cause::Permission}});
    throw http_.failure(cause, said.empty() ? "the statement is " + state() : said);
  }

  void stream(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    const Json statement = execute(sql, interruption);
    const Json& manifest = statement["manifest"];
    if (manifest["truncated"].is_true()) {
      throw http_.failure(Cause::Other, "the result is past its size limit, and was cut");
    }
    std::vector<Column> columns;
    for (const Json& column : manifest["schema"]["columns"].items()) {
      columns.push_back({column["name"].text(), databricks_type(column["type_text"].text())});
    }

    JsonRows rows(std::move(columns), sink);
    Json later;
    for (const Json* chunk = &statement["result"];; chunk = &later) {
      if (!rows.deliver((*chunk)["data_array"])) return;
      std::string next = (*chunk)["next_chunk_internal_link"].text();
      for (const Json& link : (*chunk)["external_links"].items()) {
        if (!rows.deliver(download(link, interruption))) return;
        next = link["next_chunk_internal_link"].text();
      }
      if (!next.starts_with('/')) break;
      later = call(next, {}, interruption);
    }
    rows.expect_total(manifest["total_row_count"]);
  }

  /// From cloud storage, which must not see the token.
  Json download(const Json& link, const Interruption& interruption) {
    HttpRequest request = {"GET", link["external_link"].text()};
    for (const Json::Member& header : link["http_headers"].members()) {
      request.headers.emplace_back(header.key, header.value.text());
    }
    return http_.json_of(http_.send(request, interruption));
  }

  const Profile& profile_;
  HttpClient http_;
  BearerClient api_;
};

}  // namespace

std::unique_ptr<Connector> databricks_connector(const Profile& profile) {
  return std::make_unique<PlainConnector<DatabricksConnection>>(profile);
}

}  // namespace steelyard
