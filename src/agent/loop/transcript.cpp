#include "agent/loop/transcript.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <ranges>
#include <utility>

#include "base/document.h"
#include "base/files.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "base/variables.h"

namespace steelyard::agent {
namespace {

namespace fs = std::filesystem;

constexpr int transcript_version = 1;
/// In the order of Message::Role.
constexpr std::array<std::string_view, 3> role_names = {"user", "assistant", "tool"};

fs::path conversations_folder() {
  return fs::path(personal_state_folder()) / "conversations";
}

fs::path file_of(const std::string& id) {
  return conversations_folder() / (id + ".jsonl");
}

Error cannot_save(const std::string& id) {
  return {"write_failed",
          fmt::format("Can't write {}: {}.", file_of(id).string(), std::generic_category().message(errno))};
}

Json line_of(const Message& message) {
  Json calls;
  for (const ToolCall& call : message.calls) {
    calls.push(Json::object({{"id", call.id}, {"name", call.name}, {"arguments", call.arguments}}));
  }
  return Json::object({{"role", role_names[std::to_underlying(message.role)]}, {"text", message.text}})
      .set_unless_blank("calls", std::move(calls))
      .set_unless_blank("call_id", message.call_id)
      .set_unless_blank("is_error", message.is_error)
      .set_unless_blank("author", message.author)
      .set_unless_blank("original", message.original);
}

Message message_of(const Json& line) {
  const auto* const role = std::ranges::find(role_names, line["role"].text());
  if (role == role_names.end()) throw Error("", "A message has no known role.");
  Message message{.role = static_cast<Message::Role>(role - role_names.begin()),
                  .text = line["text"].text(),
                  .call_id = line["call_id"].text(),
                  .is_error = line["is_error"].is_true(),
                  .original = line["original"],
                  .author = line["author"].text()};
  for (const Json& call : line["calls"].items()) {
    message.calls.emplace_back(call["id"].text(), call["name"].text(), call["arguments"].text());
  }
  return message;
}

/// Null for a file that has none.
Json heading_of(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  try {
    return parse_json(line);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::vector<SavedConversation> saved_conversations() {
  const Json here = fs::current_path().string();
  std::multimap<fs::file_time_type, SavedConversation, std::greater<>> by_time;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(conversations_folder(), ignored)) {
    const Json heading = heading_of(entry.path());
    if (heading["folder"] != here) continue;
    by_time.emplace(entry.last_write_time(ignored),
                    SavedConversation{entry.path().stem(), heading["node"].text(), heading["title"].text()});
  }
  return by_time | std::views::values | std::ranges::to<std::vector>();
}

Transcript Transcript::begin(const std::string& node) {
  Transcript transcript;
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  transcript.id_ = fmt::format("{:%Y%m%d-%H%M%S}-{:06x}", now, std::random_device()() >> 8);
  transcript.node_ = node;
  return transcript;
}

Transcript Transcript::resume(const std::string& id) {
  if (std::error_code ignored; id.contains('/') || !fs::exists(file_of(id), ignored)) {
    throw Suggestions(id, saved_conversations() | std::views::transform(&SavedConversation::id))
        .attach_to({"unknown_conversation", fmt::format("No conversation has the id '{}'.", excerpt(id)),
                    "`steelyard agent --list` shows them."});
  }
  Transcript transcript;
  transcript.id_ = id;
  transcript.open();
  std::string text = read_file(file_of(id), 4 * max_file_bytes);
  // A crash may have left half a line.
  text.resize(text.rfind('\n') + 1);
  try {
    const Json heading = heading_of(file_of(id));
    if (heading["version"] != Json(transcript_version)) {
      throw Error("", "It is damaged, or a later Steelyard wrote it.");
    }
    transcript.node_ = heading["node"].text();
    for (const std::string_view line : split(text, "\n") | std::views::drop(1)) {
      transcript.messages_.push_back(message_of(parse_json(line)));
    }
  } catch (const Error& fault) {
    throw Error("invalid_conversation", fmt::format("Can't resume {}. {}", file_of(id).string(), fault.message));
  }
  fs::resize_file(file_of(id), text.size());
  return transcript;
}

void Transcript::append(const Message& message) {
  if (!file_) {
    open();
    write(Json::object({{"version", transcript_version},
                        {"folder", fs::current_path().string()},
                        {"node", node_},
                        {"title", excerpt(message.text)}}));
  }
  write(line_of(message));
}

void Transcript::open() {
  std::error_code ignored;
  fs::create_directories(conversations_folder(), ignored);
  // It holds the warehouse's data, so it is its owner's alone.
  const int descriptor = ::open(file_of(id_).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) throw cannot_save(id_);
  file_.reset(fdopen(descriptor, "a"));
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error("conversation_in_use", fmt::format("Another Steelyard has the conversation {} open.", id_));
  }
}

void Transcript::write(const Json& line) {
  const std::string text = line.dump() + '\n';
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() || std::fflush(file_.get()) != 0) {
    throw cannot_save(id_);
  }
}

}  // namespace steelyard::agent
