// Snowflake, through the session protocol of its own drivers, which alone takes every way of signing in.
#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "base/number_text.h"
#include "result/cell_text.h"
#include "warehouse/crypto.h"
#include "warehouse/driver.h"
#include "warehouse/web/http_client.h"
#include "warehouse/web/remote_query.h"

namespace steelyard {
namespace {

bool is_in_progress(const Json& answer) {
  return answer["code"].text() == "333333" || answer["code"].text() == "333334";
}

/// The session is gone, or its token or its master token has expired.
bool is_signed_out(const Json& answer) {
  const std::string& code = answer["code"].text();
  return code == "390111" || code == "390112" || code == "390114";
}

Type snowflake_type(const Json& column) {
  using enum Type;
  return type_by_prefix(column["type"].text(), {{"boolean", Boolean},
                                                {"fixed", column["scale"].integer() == 0 ? Integer : Decimal},
                                                {"decfloat", Decimal},
                                                {"real", Float},
                                                {"text", String},
                                                {"date", Date},
                                                {"timestamp_ntz", DateTime},
                                                {"timestamp", DateTimeTz},
                                                {"time", Time}});
}

/// `text` is a decimal number, and perhaps an offset after a space, which does not move the instant.
std::int64_t millionths(std::string_view text) {
  text = text.substr(0, text.find(' '));
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::string digits =
      fmt::format("{}{:0<6.6}", text.substr(0, point), text.substr(std::min(point + 1, text.size())));
  if (const auto value = number_in<std::int64_t>(digits)) return *value;
  throw warehouse_failure("Snowflake", Cause::Other, fmt::format("it sent '{}' for a date or a time", excerpt(text)));
}

/// A date comes as days, and a time or a timestamp as seconds.
void decode_snowflake_cell(TextCells& cells, std::size_t index, Type type, const Json& value) {
  if (type == Type::Date) {
    cells.write(index, type, [&](std::string& out) { append_date(out, millionths(value.text()) / 1'000'000); });
  } else if (type == Type::Time) {
    cells.write(index, type, [&](std::string& out) { append_time(out, millionths(value.text())); });
  } else if (is_calendar(type)) {
    cells.set_timestamp(index, type, millionths(value.text()));
  } else {
    JsonRows::decode_text(cells, index, type, value);
  }
}

std::string key_pair_token(const Profile& profile, const std::string& account) {
  const std::optional<RsaKey> key =
      RsaKey::read(read_file(profile.file("private_key_file")), profile.get("private_key_file_pwd"));
  if (!key) {
    throw profile.invalid("has a `private_key_file` that can't be opened.",
                          "It must be an RSA key in PEM form, with its passphrase in `private_key_file_pwd`.");
  }
  const std::string subject = to_upper(account + '.' + profile.require("username"));
  return key->signed_token(Json::object({{"sub", subject}, {"iss", subject + ".SHA256:" + key->fingerprint()}}));
}

Json login_data(const Profile& profile) {
  // An account locator may be followed by its region.
  const std::string account = profile.require("account").substr(0, profile.require("account").find('.'));
  Json data =
      Json::object({{"ACCOUNT_NAME", account},
                    {"LOGIN_NAME", profile.get("username")},
                    {"SESSION_PARAMETERS", Json::object({{"TIMEZONE", "UTC"}, {"ABORT_DETACHED_QUERY", true}})}});
  if (!profile.get("private_key_file").empty()) {
    data.set("AUTHENTICATOR", "SNOWFLAKE_JWT").set("TOKEN", key_pair_token(profile, account));
  } else if (!profile.get("token").empty()) {
    data.set("AUTHENTICATOR", to_upper(profile.get("authenticator", "programmatic_access_token")))
        .set("TOKEN", profile.get("token"));
  } else {
    data.set("PASSWORD", profile.require("password"));
  }
  return data;
}

class SnowflakeConnection final : public RemoteConnection {
 public:
  SnowflakeConnection(const Profile& profile, const Interruption& interruption)
      : profile_(profile), http_("Snowflake", profile, {profile.require("account") + ".snowflakecomputing.com"}) {
    sign_in(interruption);
  }

  ~SnowflakeConnection() override {
    const RunningQuery sign_out(
        [&](const Interruption& limit) { send("/session?delete=true", Json::object(), limit); });
  }

 private:
  /// A null `body` makes it a GET.
  Json send(std::string path, const Json& body, const Interruption& interruption) {
    const HttpRequest request = {
        body.is_null() ? "GET" : "POST",
        std::move(path),
        {{"Content-Type", "application/json"},
         {"Accept", "application/snowflake"},
         {"Authorization", token_.empty() ? "" : fmt::format("Snowflake Token=\"{}\"", token_)}},
        body.is_null() ? "" : body.dump()};
    return http_.json_of(http_.send(request, interruption));
  }

  void sign_in(const Interruption& interruption) {
    const std::string place = url_encoded({{"databaseName", profile_.get("database")},
                                           {"schemaName", profile_.get("schema")},
                                           {"warehouse", profile_.get("warehouse")},
                                           {"roleName", profile_.get("role")}});
    token_.clear();
    const Json answer =
        send("/session/v1/login-request?" + place, Json::object({{"data", login_data(profile_)}}), interruption);
    if (!answer["success"].is_true()) throw http_.failure(Cause::Authentication, answer["message"].text());
    token_ = answer["data"]["token"].text();
  }

  Json call(const std::string& path, const Json& body, const Interruption& interruption) {
    if (!token_.empty()) {
      if (Json answer = send(path, body, interruption); !is_signed_out(answer)) return answer;
    }
    sign_in(interruption);
    return send(path, body, interruption);
  }

  Json execute(std::string_view sql, const Interruption& interruption) {
    Json parameters = Json::object({{"MULTI_STATEMENT_COUNT", 1}});
    if (const std::string seconds = seconds_allowed(interruption); !seconds.empty()) {
      parameters.set("STATEMENT_TIMEOUT_IN_SECONDS", Json::number(seconds));
    }
    // The id names the query for cancelling, and keeps a request that is sent again from running twice.
    const std::string id = random_uuid();
    RunningQuery query([&](const Interruption& limit) {
      send("/queries/v1/abort-request?requestId=" + random_uuid(), Json::object({{"sqlText", sql}, {"requestId", id}}),
           limit);
    });
    const Json request =
        Json::object({{"sqlText", sql}, {"asyncExec", false}, {"sequenceId", ++sequence_}, {"parameters", parameters}});
    Json answer = call("/queries/v1/query-request?requestId=" + id, request, interruption);
    while (is_in_progress(answer) && answer["data"]["getResultUrl"].text().starts_with('/')) {
      query.wait(interruption);
      answer = call(answer["data"]["getResultUrl"].text(), {}, interruption);
    }
    query.has_ended();
    if (answer["success"].is_true()) return answer;
    throw http_.failure(cause_marked(answer["code"].text(), {{"002003", Cause::MissingTable},
                                                             {"000904", Cause::MissingColumn},
                                                             {"003001", Cause::Permission}}),
                        answer["message"].text());
  }

  void stream(std::string_view sql, RowSink& sink, const Interruption& interruption) override {
    const Json answer = execute(sql, interruption);
    const Json& result = answer["data"];
    if (!result["rowtype"].is_array() || to_lower(result["queryResultFormat"].text()) == "arrow") {
      throw http_.failure(Cause::Other, "the result did not come as JSON");
    }
    std::vector<Column> columns;
    for (const Json& column : result["rowtype"].items()) {
      columns.push_back({column["name"].text(), snowflake_type(column)});
    }
    JsonRows rows(std::move(columns), sink, decode_snowflake_cell);
    if (!rows.deliver(result["rowset"])) return;
    for (const Json& chunk : result["chunks"].items()) {
      if (!rows.deliver(download(chunk, result, interruption))) return;
    }
    rows.expect_total(result["total"]);
  }

  /// From cloud storage, which must not see the token. A chunk is rows with commas between, and no brackets around.
  Json download(const Json& chunk, const Json& result, const Interruption& interruption) {
    HttpRequest request = {"GET", chunk["url"].text()};
    for (const Json::Member& header : result["chunkHeaders"].members()) {
      request.headers.emplace_back(header.key, header.value.text());
    }
    if (request.headers.empty() && !result["qrmk"].is_blank()) {
      request.headers = {{"x-amz-server-side-encryption-customer-algorithm", "AES256"},
                         {"x-amz-server-side-encryption-customer-key", result["qrmk"].text()}};
    }
    HttpResponse response = http_.send(request, interruption);
    if (response.is_ok()) response.body.insert(0, "[").append("]");
    return http_.json_of(response);
  }

  const Profile& profile_;
  HttpClient http_;
  std::string token_;
  int sequence_ = 0;
};

}  // namespace

std::unique_ptr<Connector> snowflake_connector(const Profile& profile) {
  return std::make_unique<PlainConnector<SnowflakeConnection>>(profile);
}

}  // namespace steelyard
