#include "warehouse/web/http_client.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/document.h"
#include "base/text.h"
#include "warehouse/crypto.h"
#include "warehouse/library.h"
#include "warehouse/uri.h"
#include "warehouse/watchdog.h"

// curl.h wraps these in macros, which can't be the names of members.
#undef curl_easy_getinfo
#undef curl_easy_setopt

namespace steelyard {
namespace {

using namespace std::chrono_literals;

constexpr int max_attempts = 5;
constexpr std::size_t max_held_bytes = std::size_t{1} << 30;

struct Curl {
  Library library{"curl", "4"};
  STEELYARD_IMPORT(curl_easy_cleanup);
  STEELYARD_IMPORT(curl_easy_getinfo);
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

}  // namespace

/// One request and its response. Dropping it early closes the connection.
class HttpClient::Transfer {
 public:
  Transfer(HttpClient& client, const HttpRequest& request) : client_(client) {
    set(CURLOPT_URL, (request.target.starts_with('/') ? client.origin_ + request.target : request.target).c_str());
    if (std::string_view(request.method) == "POST") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.c_str());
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
          return static_cast<std::string*>(body)->append(bytes, count).size() > max_held_bytes ? 0 : count;
        });
    configure(client.endpoint_);
    c().curl_multi_add_handle(client_.transfers_, easy_.get());
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { c().curl_multi_remove_handle(client_.transfers_, easy_.get()); }

  HttpResponse complete(const Interruption& interruption, const Consumer& consume) {
    for (int running = 1; running > 0;) {
      interruption.check();
      c().curl_multi_perform(client_.transfers_, &running);
      c().curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &response_.status);
      if (consume && response_.is_ok() && !consume(response_.body)) return {response_.status};
      if (running > 0) c().curl_multi_poll(client_.transfers_, nullptr, 0, interruption_latency.count(), nullptr);
    }
    int queued = 0;
    const CURLMsg* outcome = c().curl_multi_info_read(client_.transfers_, &queued);
    if (const CURLcode code = outcome ? outcome->data.result : CURLE_RECV_ERROR; code != CURLE_OK) {
      throw client_.failure(cause_of(code), fmt::format("{} ({})", c().curl_easy_strerror(code), client_.origin_));
    }
    return std::move(response_);
  }

  std::chrono::seconds retry_after() const {
    curl_off_t seconds = 0;
    c().curl_easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &seconds);
    return std::chrono::seconds(std::min<curl_off_t>(seconds, 60));
  }

 private:
  void set(CURLoption option, auto value) { c().curl_easy_setopt(easy_.get(), option, value); }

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
  HttpResponse response_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, c().curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{c().curl_easy_init(), c().curl_easy_cleanup};
};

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

HttpClient::HttpClient(std::string engine, Endpoint endpoint, int port)
    : engine_(std::move(engine)),
      endpoint_(std::move(endpoint)),
      origin_(fmt::format("{}://{}:{}", endpoint_.tls == Tls::Disable ? "http" : "https",
                          endpoint_.host.contains(':') ? '[' + endpoint_.host + ']' : endpoint_.host, port)),
      transfers_(c().curl_multi_init()) {}

HttpClient::~HttpClient() {
  c().curl_multi_cleanup(transfers_);
}

HttpResponse HttpClient::send(const HttpRequest& request, const Interruption& interruption, const Consumer& consume) {
  for (int attempt = 1;; ++attempt) {
    Transfer transfer(*this, request);
    HttpResponse response = transfer.complete(interruption, consume);
    if (!is_busy(response.status) || attempt == max_attempts) return response;
    pause(std::max<std::chrono::milliseconds>(50ms * (1 << attempt), transfer.retry_after()), interruption);
  }
}

Json HttpClient::json_of(const HttpResponse& response) const {
  if (!response.is_ok()) throw failure(response);
  try {
    return parse_json(response.body);
  } catch (const Error&) {
    throw failure(Cause::Other, fmt::format("{} answered with something other than JSON", origin_));
  }
}

Error HttpClient::failure(const HttpResponse& response) const {
  const Cause cause = response.status == 401   ? Cause::Authentication
                      : response.status == 403 ? Cause::Permission
                                               : Cause::Other;
  return failure(cause, fmt::format("HTTP {} {}", response.status, message_in(response)));
}

}  // namespace steelyard
