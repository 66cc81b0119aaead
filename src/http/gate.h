// Who may call, from where, and how often.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/latest.h"
#include "engine/keyring.h"
#include "http/message.h"

namespace steelyard::http {

struct GateOptions {
  /// Whoever has it is a caller with no role and no attribute.
  std::string token;
  /// The path of the file of API keys.
  std::string keys_file;
  /// Names that the Host header may hold, beside this machine's own. "*" is any.
  std::vector<std::string> allowed_hosts;
  /// Those of other sites whose pages may call. "*" is any.
  std::vector<std::string> allowed_origins;
  /// Requests a minute, for each key that has no limit of its own.
  std::optional<std::int64_t> rate_limit;

  bool asks_for_key() const { return !token.empty() || !keys_file.empty(); }
};

/// What a request has shown about itself.
struct Pass {
  std::shared_ptr<const ApiKey> key;
  /// The key's own, or the one that a trusted proxy speaks for.
  std::shared_ptr<const Caller> caller;

  bool is_by_proxy() const { return caller.get() != &key->caller; }
};

/// Safe to share between threads.
class Gate {
 public:
  Gate(GateOptions options, bool is_on_loopback);

  /// Reads the keys file again. A bad one is refused, and the old keys stay.
  void load_keys();
  bool asks_for_key() const { return options_.asks_for_key(); }

  /// Refuses what a web page may have sent without its user's consent: a foreign Host or Origin.
  void check_source(const Request& request) const;
  /// Refuses with `unauthorized`, or `forbidden` where a key claims to speak for another and may not.
  Pass identify(const Request& request) const;
  /// Counts `requests` against the key's limit, less those that are `paid` for. If they are too many, counts none and
  /// returns the 429; if no wait would help, refuses with `bad_request`.
  std::optional<Response> throttle(const ApiKey& key, std::int64_t requests, std::int64_t paid = 0);

 private:
  using Clock = std::chrono::steady_clock;

  bool allows_host(std::string_view host) const;
  std::shared_ptr<const ApiKey> key_for(std::string_view presented) const;

  GateOptions options_;
  bool is_on_loopback_;
  Latest<std::vector<ApiKey>> keys_;
  std::mutex mutex_;
  /// By the key's name: when all that it has spent will have been earned back.
  std::unordered_map<std::string, Clock::time_point> repaid_;
};

}  // namespace steelyard::http
