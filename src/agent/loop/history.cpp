#include "agent/loop/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/text.h"

namespace steelyard::agent {
namespace {

using Role = Message::Role;

constexpr std::string_view cleared_result = "[Cleared to save room. Call the tool again if you need this.]";
constexpr std::size_t remembered_questions = 6;
/// What a provider puts around each message and call.
constexpr std::size_t framing_bytes = 30;
constexpr std::size_t least_result_bytes = 300;

std::size_t bytes_of(const Message& message) {
  if (!message.original.is_null()) {
    return message.as_sent.empty() ? message.original.dump().size() : message.as_sent.size();
  }
  std::size_t bytes = framing_bytes + message.text.size();
  for (const ToolCall& call : message.calls) bytes += framing_bytes + call.name.size() + call.arguments.size();
  return bytes;
}

std::size_t bytes_in(std::span<const Message> messages) {
  return std::ranges::fold_left(messages | std::views::transform(bytes_of), std::size_t{0}, std::plus());
}

void rewrite(Message& message, std::string text) {
  message.text = std::move(text);
  message.as_sent.clear();
}

std::size_t start_of_character(std::string_view text, std::size_t position) {
  while (position > 0 && (static_cast<unsigned char>(text[position]) & 0xC0) == 0x80) --position;
  return position;
}

}  // namespace

std::string cut_to(std::string text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  constexpr std::size_t note_bytes = 100;
  const std::size_t kept = std::max(max_bytes, note_bytes + 4) - note_bytes;
  const std::size_t from = start_of_character(text, kept - kept / 4);
  const std::size_t to = start_of_character(text, text.size() - kept / 4);
  return text.replace(from, to - from,
                      fmt::format("\n[{} bytes are left out here. Ask for less to see them.]\n", to - from));
}

void refuse_overflow() {
  throw Error("context_full", "The message, with the instructions and the tools, does not fit the model's context.",
              "Send less, give the node fewer `tools`, or raise the model's `context_window`.");
}

History::History(std::vector<Message> earlier, Keeper keeper)
    : messages_(std::move(earlier)), keeper_(std::move(keeper)) {
  break_off("The program ended.");
}

std::size_t History::bytes() const {
  return bytes_in(messages_);
}

void History::add(Message message) {
  messages_.push_back(std::move(message));
  if (keeper_) keeper_(messages_.back());
}

void History::break_off(std::string_view reason) {
  if (messages_.empty()) return;
  const std::size_t reply = last_of(Role::Assistant);
  if (reply + 1 == messages_.size() && messages_[reply].calls.empty()) return;
  if (reply < messages_.size() && next_of(Role::User, reply) == messages_.size()) {
    const std::vector<ToolCall> calls = messages_[reply].calls;
    for (const ToolCall& call : calls | std::views::drop(messages_.size() - reply - 1)) {
      add({.role = Role::Tool, .text = "This call was interrupted.", .call_id = call.id, .is_error = true});
    }
  }
  add({Role::Assistant, fmt::format("[No answer was given. {}]", reason)});
}

bool History::fit(std::size_t max_bytes) {
  if (bytes() <= max_bytes) return false;
  // Going well under the bound lets the next few prompts start alike, which providers charge less for.
  const std::size_t target = max_bytes * 3 / 4;
  clear_results(target);
  drop_exchanges(target);
  drop_steps(max_bytes);
  cut_latest_results(max_bytes);
  return true;
}

void History::clear_results(std::size_t target) {
  std::size_t total = bytes();
  for (Message& message : messages_ | std::views::take(last_of(Role::Assistant))) {
    if (total <= target) return;
    if (message.role != Role::Tool || message.text.size() <= cleared_result.size()) continue;
    total -= message.text.size() - cleared_result.size();
    rewrite(message, std::string(cleared_result));
  }
}

void History::drop_exchanges(std::size_t target) {
  for (std::size_t total = bytes(); total > target && next_of(Role::User, 1) < messages_.size();) {
    dropped_questions_.push_back(excerpt(messages_[0].text));
    if (dropped_questions_.size() > remembered_questions) dropped_questions_.pop_front();
    total -= erase(0, next_of(Role::User, 1));
  }
}

void History::drop_steps(std::size_t target) {
  for (std::size_t total = bytes(); total > target && next_of(Role::Assistant, 2) < messages_.size();) {
    total -= erase(1, next_of(Role::Assistant, 2));
  }
}

void History::cut_latest_results(std::size_t max_bytes) {
  const std::size_t total = bytes();
  if (total <= max_bytes) return;
  const auto results = std::span(messages_).subspan(next_of(Role::Tool, 0));
  std::size_t rest = total;
  for (const Message& result : results) rest -= result.text.size();
  if (results.empty() || rest + results.size() * least_result_bytes > max_bytes) refuse_overflow();
  for (Message& result : results) rewrite(result, cut_to(result.text, (max_bytes - rest) / results.size()));
}

std::string History::reminder() const {
  if (dropped_questions_.empty()) return {};
  return "\n\nThe start of this conversation was dropped to save room. In it the user had asked:\n- " +
         join(dropped_questions_, "\n- ");
}

std::size_t History::next_of(Role role, std::size_t start) const {
  const auto later = messages_ | std::views::drop(start);
  return std::ranges::find(later, role, &Message::role) - messages_.begin();
}

std::size_t History::last_of(Role role) const {
  return std::ranges::find_last(messages_, role, &Message::role).begin() - messages_.begin();
}

std::size_t History::erase(std::size_t first, std::size_t end) {
  const auto doomed = std::ranges::subrange(messages_.begin() + static_cast<std::ptrdiff_t>(first),
                                            messages_.begin() + static_cast<std::ptrdiff_t>(end));
  const std::size_t freed = bytes_in(doomed);
  messages_.erase(doomed.begin(), doomed.end());
  return freed;
}

}  // namespace steelyard::agent
