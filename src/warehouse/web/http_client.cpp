#include "warehouse/web/http_client.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/document.h"
#include "base/text.h"
#include "warehouse/crypto.h"
#include "warehouse/library.h"
#include "warehouse/uri.h"

// curl.h wraps these in macros, which can't be the names of members.
#undef curl_easy_getinfo
#undef curl_easy_setopt

namespace steelyard {
namespace {

using namespace std::chrono_literals;

constexpr int max_attempts = 5;
constexpr std::size_t max_held_bytes = std::size_t{1} << 30;
/// The warehouse chooses the size of a page, and 25 MiB of short cells are over six million values.
constexpr std::size_t max_values_in_page = 10'000'000;

struct Curl {
  Library library{"curl", "4"};
  STEELYARD_IMPORT(curl_easy_cleanup);
  STEELYARD_IMPORT(curl_easy_getinfo);
  STEELYARD_IMPORT(curl_easy_header);
  STEELYARD_IMPORT(curl_easy_init);
  STEELYARD_IMPORT(curl_easy_setopt);
  STEELYARD_IMPORT(curl_easy_strerror);
  STEELYARD_IMPORT(curl_multi_add_handle);
  STEELYARD_IMPORT(curl_multi_cleanup);
  STEELYARD_IMPORT(curl_multi_info_read);
  STEELYARD_IMPORT(curl_multi_init);
  STEELYARD_IMPORT(curl_multi_perform);
  STEELYARD_IMPORT(curl_multi_poll);
  STEELYARD_IMPORT(curl_multi_remove_handle);
  STEELYARD_IMPORT(curl_slist_append);
  STEELYARD_IMPORT(curl_slist_free_all);
  STEELYARD_IMPORT(curl_global_init);

  Curl() { curl_global_init(CURL_GLOBAL_DEFAULT); }
};

const Curl& c() {
  return loaded<Curl>();
}

bool is_busy(long status) {
  return status == 429 || status == 502 || status == 503 || status == 504;
}

Cause cause_of(CURLcode code) {
  const bool is_tls = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CONNECT_ERROR ||
                      code == CURLE_SSL_CACERT_BADFILE || code == CURLE_SSL_CERTPROBLEM ||
                      code == CURLE_UNSUPPORTED_PROTOCOL;
  return is_tls ? Cause::Tls : Cause::Network;
}

std::string origin_of(const Endpoint& endpoint, const Profile& profile, const HttpClient::Defaults& defaults) {
  const bool is_plain = endpoint.tls == Tls::Disable;
  return fmt::format("{}://{}:{}", is_plain ? "http" : "https",
                     endpoint.host.contains(':') ? '[' + endpoint.host + ']' : endpoint.host,
                     profile.port(is_plain ? defaults.plain_port : defaults.tls_port));
}

Profile address_in(std::string_view name, std::string_view url) {
  const std::string scheme = uri_scheme(url);
  // An @ in the path, as in /@team/server, must not be taken for the end of a password.
  const std::string_view origin = url.substr(0, url.find_first_of("/?#", url.find("://") + 3));
  Json parts = scheme == "http" || scheme == "https" ? uri_settings(origin) : Json();
  const std::string port = parts.find("port") ? parts["port"].text() : scheme == "https" ? "443" : "80";
  if (!parts.find("host") || !std::ranges::all_of(port, is_digit)) {
    throw Error("invalid_url", fmt::format("{} has no URL of the form http://HOST/PATH or https://HOST/PATH.", name));
  }
  const Json settings = Json::object(
      {{"host", parts["host"]}, {"port", port}, {"sslmode", scheme == "https" ? "verify-full" : "disable"}});
  return Profile({.name = std::string(name), .settings = settings, .is_literal = true});
}

}  // namespace

/// One request and its response. Dropping it early closes the connection.
class HttpTransfer {
 public:
  HttpTransfer(HttpClient& client, HttpRequest request) : client_(client), sent_(std::move(request.body)) {
    set(CURLOPT_URL, (request.target.starts_with('/') ? client.origin_ + request.target : request.target).c_str());
    if (std::string_view(request.method) == "POST") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(sent_.size()));
      set(CURLOPT_POSTFIELDS, sent_.c_str());
    }
    set(CURLOPT_CUSTOMREQUEST, request.method);
    for (const auto& [name, value] : request.headers) add_header(name, trim(value));
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "steelyard");
    set(CURLOPT_ACCEPT_ENCODING, "gzip");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_WRITEDATA, &response_.body);
    set(
        CURLOPT_WRITEFUNCTION, +[](char* bytes, std::size_t, std::size_t count, void* body) {
          std::string& held = *static_cast<std::string*>(body);
          if (held.size() + count > max_held_bytes) return std::size_t{0};
          held.append(bytes, count);
          return count;
        });
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_HEADERDATA, this);
    set(
        CURLOPT_HEADERFUNCTION, +[](char* bytes, std::size_t, std::size_t count, void* self) {
          if (trim({bytes, count}).empty()) static_cast<HttpTransfer*>(self)->end_headers();
          return count;
        });
    configure(client.endpoint_);
    c().curl_multi_add_handle(client_.transfers_, easy_.get());
  }
  HttpTransfer(const HttpTransfer&) = delete;
  HttpTransfer& operator=(const HttpTransfer&) = delete;
  ~HttpTransfer() { c().curl_multi_remove_handle(client_.transfers_, easy_.get()); }

  /// Its body is what has come and has not been taken.
  HttpResponse& response() { return response_; }

  /// Goes on until `is_enough` says so, or the response ends.
  void advance(const Interruption& interruption, const std::function<bool()>& is_enough) {
    while (running_ > 0) {
      interruption.check();
      c().curl_multi_perform(client_.transfers_, &running_);
      if (running_ == 0) note_outcome();
      if (is_enough()) return;
      if (running_ > 0) c().curl_multi_poll(client_.transfers_, nullptr, 0, interruption_latency.count(), nullptr);
    }
    if (outcome_ == CURLE_OK) return;
    if (outcome_ == CURLE_WRITE_ERROR) {
      throw Error("result_too_large",
                  fmt::format("{} sent a response of over {} GiB.", client_.origin_, max_held_bytes >> 30));
    }
    throw client_.failure(cause_of(outcome_),
                          fmt::format("{} ({})", c().curl_easy_strerror(outcome_), client_.origin_));
  }

  bool has_headers() const { return response_.status >= 200; }

  std::string header(const char* name) const {
    curl_header* found = nullptr;
    return c().curl_easy_header(easy_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
  }

  std::chrono::seconds retry_after() const {
    curl_off_t seconds = 0;
    c().curl_easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &seconds);
    return std::chrono::seconds(std::min<curl_off_t>(seconds, 60));
  }

 private:
  void set(CURLoption option, auto value) { c().curl_easy_setopt(easy_.get(), option, value); }

  void end_headers() { c().curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &response_.status); }

  void note_outcome() {
    int queued = 0;
    const CURLMsg* message = c().curl_multi_info_read(client_.transfers_, &queued);
    outcome_ = message ? message->data.result : CURLE_RECV_ERROR;
  }

  void add_header(const std::string& name, std::string_view value) {
    const std::string line = fmt::format("{}: {}", name, value);
    if (line.find_first_of("\r\n") != std::string::npos) {
      throw Error("invalid_connection",
                  fmt::format("The connection's value for {} holds a line break.", excerpt(name)));
    }
    if (!value.empty()) headers_.reset(c().curl_slist_append(headers_.release(), line.c_str()));
  }

  void configure(const Endpoint& endpoint) {
    set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(endpoint.connect_timeout.count()));
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    if (endpoint.is_this_machine()) set(CURLOPT_PROXY, "");
    set(CURLOPT_PROTOCOLS_STR, endpoint.tls == Tls::Disable ? "http,https" : "https");
    if (endpoint.tls == Tls::Disable) return;
    set(CURLOPT_SSL_VERIFYPEER, endpoint.tls >= Tls::VerifyCa ? 1L : 0L);
    set(CURLOPT_SSL_VERIFYHOST, endpoint.tls == Tls::VerifyFull ? 2L : 0L);
    set(CURLOPT_CAINFO, (endpoint.authorities.empty() ? system_authorities() : endpoint.authorities).c_str());
    if (!endpoint.certificate.empty()) set(CURLOPT_SSLCERT, endpoint.certificate.c_str());
    if (!endpoint.key.empty()) set(CURLOPT_SSLKEY, endpoint.key.c_str());
  }

  HttpClient& client_;
  std::string sent_;
  HttpResponse response_;
  int running_ = 1;
  CURLcode outcome_ = CURLE_OK;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, c().curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{c().curl_easy_init(), c().curl_easy_cleanup};
};

HttpStream::HttpStream(std::unique_ptr<HttpTransfer> transfer) : transfer_(std::move(transfer)) {}
HttpStream::HttpStream(HttpStream&& other) noexcept = default;
HttpStream& HttpStream::operator=(HttpStream&& other) noexcept = default;
HttpStream::~HttpStream() = default;

long HttpStream::status() const {
  return transfer_->response().status;
}

std::string HttpStream::header(const char* name) const {
  return transfer_->header(name);
}

std::chrono::seconds HttpStream::retry_after() const {
  return transfer_->retry_after();
}

std::string HttpStream::read(const Interruption& interruption) {
  std::string& body = transfer_->response().body;
  if (body.empty()) transfer_->advance(interruption, [&] { return !body.empty(); });
  return std::exchange(body, {});
}

HttpResponse HttpStream::rest(const Interruption& interruption, std::size_t max_bytes) {
  HttpResponse& response = transfer_->response();
  const auto is_too_long = [&] { return response.body.size() > max_bytes; };
  transfer_->advance(interruption, is_too_long);
  if (is_too_long()) throw Error("result_too_large", fmt::format("The response is over {} bytes long.", max_bytes));
  return {response.status, std::exchange(response.body, {})};
}

std::string message_in(const HttpResponse& response) {
  try {
    const Json json = parse_json(response.body);
    for (const Json* text : {&json["error"]["message"], &json["message"], &json["error_description"], &json["error"]}) {
      if (text->is_string()) return text->text();
    }
    return {};
  } catch (const Error&) {
    // Object stores answer in XML that echoes the signature of the request.
    return response.body.starts_with('<') ? "" : response.body;
  }
}

std::string url_encoded(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs) {
  std::vector<std::string> encoded;
  for (const auto& [key, value] : pairs) {
    if (!value.empty()) encoded.push_back(fmt::format("{}={}", key, percent_encoded(value)));
  }
  return join(encoded, "&");
}

HttpClient::HttpClient(std::string engine, const Profile& profile, const Defaults& defaults)
    : engine_(std::move(engine)),
      endpoint_(profile, defaults.host),
      origin_(origin_of(endpoint_, profile, defaults)),
      transfers_(c().curl_multi_init()) {}

HttpClient::HttpClient(const std::string& name, std::string_view url) : HttpClient(name, address_in(name, url), {}) {
  is_warehouse_ = false;
}

HttpClient::~HttpClient() {
  c().curl_multi_cleanup(transfers_);
}

HttpStream HttpClient::open(HttpRequest request, const Interruption& interruption) {
  auto transfer = std::make_unique<HttpTransfer>(*this, std::move(request));
  transfer->advance(interruption, [&] { return transfer->has_headers(); });
  return HttpStream(std::move(transfer));
}

HttpResponse HttpClient::send(const HttpRequest& request, const Interruption& interruption, const Consumer& consume) {
  for (int attempt = 1;; ++attempt) {
    HttpTransfer transfer(*this, request);
    HttpResponse& response = transfer.response();
    bool has_enough = false;
    transfer.advance(interruption, [&] { return has_enough = consume && response.is_ok() && !consume(response.body); });
    if (has_enough) return {response.status};
    if (!is_busy(response.status) || attempt == max_attempts) return std::move(response);
    pause(std::max<std::chrono::milliseconds>(50ms * (1 << attempt), transfer.retry_after()), interruption);
  }
}

Json HttpClient::json_of(const HttpResponse& response) const {
  if (!response.is_ok()) throw failure(response);
  try {
    return parse_json(response.body, max_values_in_page);
  } catch (const Error&) {
    throw failure(Cause::Other, fmt::format("{} answered with something other than JSON of up to {} values", origin_,
                                            max_values_in_page));
  }
}

Error HttpClient::failure(Cause cause, std::string_view said) const {
  if (is_warehouse_) return warehouse_failure(engine_, cause, said);
  const bool is_unreachable = cause == Cause::Network || cause == Cause::Tls;
  std::string message =
      fmt::format("{} {}: {}", engine_, is_unreachable ? "can't be reached" : "failed", excerpt(said, 400));
  if (!message.ends_with('.')) message += '.';
  return {is_unreachable ? "unreachable" : "http_error", std::move(message)};
}

Error HttpClient::failure(const HttpResponse& response) const {
  const Cause cause = response.status == 401   ? Cause::Authentication
                      : response.status == 403 ? Cause::Permission
                                               : Cause::Other;
  return failure(cause, fmt::format("HTTP {} {}", response.status, message_in(response)));
}

}  // namespace steelyard
