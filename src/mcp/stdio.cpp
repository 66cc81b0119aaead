#include "mcp/stdio.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/document.h"
#include "base/text.h"
#include "base/workers.h"
#include "mcp/conversation.h"

namespace steelyard::mcp {
namespace {

constexpr std::size_t max_line_bytes = std::size_t{8} << 20;

/// Calls `take` with each line of standard input, or with nothing for one that is too long to keep.
void read_lines(auto&& take) {
  std::string line;
  bool is_too_long = false;
  const auto finish = [&] {
    take(is_too_long ? std::nullopt : std::optional<std::string_view>(line));
    line.clear();
    is_too_long = false;
  };
  std::vector<char> block(1 << 16);
  for (ssize_t size = 0; (size = read(STDIN_FILENO, block.data(), block.size())) > 0 || (size < 0 && errno == EINTR);) {
    for (std::string_view rest(block.data(), std::max<ssize_t>(size, 0)); !rest.empty();) {
      const std::size_t end = std::min(rest.find('\n'), rest.size());
      is_too_long |= line.size() + end > max_line_bytes;
      if (!is_too_long) line += rest.substr(0, end);
      if (end < rest.size()) finish();
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  finish();
}

/// One fwrite is atomic between threads.
void send(std::string_view message) {
  const std::string line = fmt::format("{}\n", message);
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

void serve_stdio(const Server& server, const Caller& caller, int max_workers) {
  const Exchange exchange{std::make_shared<const Caller>(caller), {.transport = "stdio"}};
  Workers workers(max_workers);
  const auto post = [&](Conversation::Job job) { workers.post([job = std::move(job)] mutable { job({}); }); };
  const auto conversation = std::make_shared<Conversation>(server, Conversation::Channel{send, post});

  read_lines([&](std::optional<std::string_view> line) {
    if (!line) {
      send(error_response({}, Fault::InvalidRequest, fmt::format("A message is over {} MiB.", max_line_bytes >> 20))
               .dump());
      return;
    }
    try {
      if (!trim(*line).empty()) conversation->receive(parse_json(*line), exchange);
    } catch (const Error& error) {
      send(error_response({}, Fault::ParseError, error.message).dump());
    }
  });
}

}  // namespace steelyard::mcp
