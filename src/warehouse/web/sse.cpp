#include "warehouse/web/sse.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include "base/number_text.h"

namespace steelyard {
namespace {

void check_event_size(std::size_t bytes) {
  if (bytes <= SseParser::max_event_bytes) return;
  throw Error("result_too_large",
              fmt::format("The server sent an event of over {} MiB.", SseParser::max_event_bytes >> 20));
}

}  // namespace

void SseParser::feed(std::string_view bytes) {
  buffer_.erase(0, start_).append(bytes);
  searched_ -= std::exchange(start_, 0);
}

std::optional<SseEvent> SseParser::next() {
  while (const std::optional<std::string_view> line = next_line()) {
    if (!line->empty()) {
      take_field(*line);
      continue;
    }
    last_id_ = id_;
    SseEvent event = std::exchange(event_, {});
    if (event.data.empty()) continue;
    event.data.pop_back();
    if (event.name.empty()) event.name = "message";
    return event;
  }
  return std::nullopt;
}

std::optional<SseEvent> SseParser::next(HttpStream& stream, const Interruption& interruption) {
  for (;;) {
    if (std::optional<SseEvent> event = next()) return event;
    const std::string bytes = stream.read(interruption);
    if (bytes.empty()) return std::nullopt;
    feed(bytes);
  }
}

std::optional<std::string_view> SseParser::next_line() {
  // The two halves of a CR LF may come apart.
  if (start_ < buffer_.size() && std::exchange(is_after_return_, false) && buffer_[start_] == '\n') {
    searched_ = ++start_;
  }
  const std::size_t end = buffer_.find_first_of("\r\n", searched_);
  searched_ = std::min(end, buffer_.size());
  check_event_size(event_.data.size() + searched_ - start_);
  if (end == std::string::npos) return std::nullopt;

  std::string_view line = std::string_view(buffer_).substr(start_, end - start_);
  is_after_return_ = buffer_[end] == '\r';
  searched_ = start_ = end + 1;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (std::exchange(is_first_line_, false) && line.starts_with(byte_order_mark)) {
    line.remove_prefix(byte_order_mark.size());
  }
  return line;
}

void SseParser::take_field(std::string_view line) {
  const std::string_view name = line.substr(0, line.find(':'));
  std::string_view value = line.substr(std::min(name.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);

  if (name == "data") event_.data.append(value).append("\n");
  if (name == "event") event_.name = value;
  if (name == "id" && !value.contains('\0')) id_ = value;
  if (name != "retry") return;
  if (const auto delay = number_in<std::uint32_t>(value)) retry_ = std::chrono::milliseconds(*delay);
}

}  // namespace steelyard
