// Shows the agent's work: to a person as a live trace, or to a script as JSON.
#pragma once

#include <memory>
#include <string_view>

#include "agent/loop/audience.h"
#include "agent/loop/loop.h"
#include "cli/command_line.h"

namespace steelyard::cli {

class Screen : public agent::Audience {
 public:
  /// `heading` has the conversation's id, the node and the model.
  virtual void on_start(const Json& /*heading*/) {}
  virtual void on_answer(std::string_view text, const agent::Effort& effort) = 0;
  virtual void on_failure(const Error& error) = 0;
};

/// The answer goes to standard output, and the trace to standard error. It asks only on a terminal.
std::unique_ptr<Screen> text_screen();
/// For JSONL a line for each event, and for JSON one object at the end. It never asks.
std::unique_ptr<Screen> json_screen(Format format);

inline std::unique_ptr<Screen> screen_for(Format format) {
  return format == Format::Text ? text_screen() : json_screen(format);
}

/// Whether somebody can see a question and answer it.
bool is_attended();

}  // namespace steelyard::cli
