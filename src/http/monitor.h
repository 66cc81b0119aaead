// What a server has done so far, in Prometheus's text format.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "http/listener.h"
#include "service/ledger.h"

namespace steelyard::http {

/// Safe to share between threads. No label holds anything that a client wrote.
class Monitor {
 public:
  Monitor(const Engine& engine, const Ledger& ledger, const Listener& listener)
      : engine_(engine), ledger_(ledger), listener_(listener) {}

  // The views must last as long as this does.
  void count_response(std::string_view route, int status);
  void count_reload(std::string_view subject, bool has_succeeded);

  std::string report() const;

 private:
  const Engine& engine_;
  const Ledger& ledger_;
  const Listener& listener_;
  mutable std::mutex mutex_;
  std::map<std::pair<std::string_view, int>, std::uint64_t> responses_;
  std::map<std::pair<std::string_view, bool>, std::uint64_t> reloads_;
};

}  // namespace steelyard::http
