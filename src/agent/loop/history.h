// The part of a conversation that the model is shown, kept within its context.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "agent/providers/message.h"

namespace steelyard::agent {

/// The start and the end of a `text` that is over `max_bytes`, with a note in place of its middle.
std::string cut_to(std::string text, std::size_t max_bytes);

[[noreturn]] void refuse_overflow();

class History {
 public:
  /// Gets each new message whole, before any is shortened.
  using Keeper = std::function<void(const Message&)>;

  explicit History(std::vector<Message> earlier = {}, Keeper keeper = {});

  std::span<const Message> messages() const { return messages_; }
  std::size_t bytes() const;
  void add(Message message);
  /// Ends an exchange that has no answer, so that the next can begin: providers refuse a call that has no result.
  void break_off(std::string_view reason);

  /// Gives up old results, then old exchanges, then the early steps of this one, and at last the middle of its latest
  /// results. True if it did any of that. Refuses with `context_full` where even that is not enough.
  bool fit(std::size_t max_bytes);
  /// For the system prompt, once exchanges have been given up. It takes `max_reminder_bytes` at most.
  std::string reminder() const;
  static constexpr std::size_t max_reminder_bytes = 700;

 private:
  void clear_results(std::size_t target);
  void drop_exchanges(std::size_t target);
  void drop_steps(std::size_t target);
  void cut_latest_results(std::size_t max_bytes);
  /// The position of the first message in that role from `start` on, or the number of messages.
  std::size_t next_of(Message::Role role, std::size_t start) const;
  std::size_t last_of(Message::Role role) const;
  /// Returns the bytes that it frees.
  std::size_t erase(std::size_t first, std::size_t end);

  std::vector<Message> messages_;
  Keeper keeper_;
  std::deque<std::string> dropped_questions_;
};

}  // namespace steelyard::agent
