// A server that is a child process, with one message on each line.
#include <fmt/format.h>

#include "base/error.h"
#include "base/secrets.h"
#include "base/text.h"
#include "mcp/client/transport.h"
#include "warehouse/interruption.h"

namespace steelyard::mcp {
namespace {

constexpr std::size_t kept_log_bytes = 16'384;
constexpr std::size_t shown_log_bytes = 600;
constexpr std::chrono::milliseconds time_to_exit{500};

class StdioTransport final : public Transport {
 public:
  explicit StdioTransport(const ServerSettings& settings) : settings_(settings), process_(settings.program) {}

  /// The end of its input asks it to exit; then SIGTERM does; then it is killed.
  ~StdioTransport() override {
    process_.close_input();
    await_exit();
    process_.terminate();
    await_exit();
  }

  void send(const Json& message, const HeaderList& /*headers*/, const Interruption& /*interruption*/) override {
    process_.write(message.dump() + '\n');
  }

  Json receive(const Interruption& interruption) override {
    for (;;) {
      const std::string line = next_line(interruption);
      const bool is_noise = settings_.may_print_noise && !line.contains(R"("jsonrpc")");
      if (!is_noise && !trim(line).empty()) return server_message(line, settings_);
      process_.errors() += line;
    }
  }

  bool is_open() override { return !process_.status(); }

 private:
  std::string next_line(const Interruption& interruption) {
    std::string& output = process_.output();
    std::size_t end = output.find('\n');
    for (std::size_t searched = output.size(); end == std::string::npos; searched = output.size()) {
      interruption.check();
      if (searched > max_server_message_bytes) {
        throw Error("result_too_large",
                    fmt::format("{} sent a line of over {} MiB.", settings_.subject(), max_server_message_bytes >> 20));
      }
      if (!pump()) throw exited();
      end = output.find('\n', searched);
    }
    std::string line = output.substr(0, end + 1);
    output.erase(0, end + 1);
    return line;
  }

  bool pump() {
    std::string& log = process_.errors();
    if (log.size() > kept_log_bytes) log.erase(0, log.size() - kept_log_bytes);
    return process_.pump(interruption_latency);
  }

  Error exited() {
    const std::string log = blotted(process_.errors() + process_.output(), settings_.secrets);
    const std::string_view ending =
        trim(std::string_view(log).substr(log.size() - std::min(log.size(), shown_log_bytes)));
    return {"server_exited",
            fmt::format("{} exited with status {}.{}{}", settings_.subject(), process_.status().value_or(-1),
                        ending.empty() ? "" : " It last printed: ", ending)};
  }

  void await_exit() {
    for (const Interruption limit = within(time_to_exit); !limit.is_due() && pump();) process_.output().clear();
  }

  const ServerSettings& settings_;
  Process process_;
};

}  // namespace

std::unique_ptr<Transport> stdio_transport(const ServerSettings& settings) {
  return std::make_unique<StdioTransport>(settings);
}

}  // namespace steelyard::mcp
