// The agent's work, for a person.
#include <fmt/format.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "base/counted.h"
#include "base/document.h"
#include "base/text.h"
#include "cli/chat/screen.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "result/harmless.h"
#include "warehouse/interruption.h"

namespace steelyard::cli {
namespace {

using agent::Consent;

/// Line ends and tabs are the only controls that a model may use.
std::string harmless_prose(std::string_view text) {
  std::string shown;
  for (std::size_t at = 0; (at = text.find_first_of("\n\t\r")) != std::string_view::npos; text.remove_prefix(at + 1)) {
    shown += harmless(text.substr(0, at));
    if (text[at] != '\r') shown += text[at];
  }
  return shown + harmless(text);
}

std::string gist_of_arguments(const agent::ToolCall& call) {
  const Json arguments = call.parsed_or_empty();
  std::vector<std::string> parts;
  for (const Json::Member& member : arguments.members()) {
    const std::string value = member.value.is_string() ? member.value.text() : member.value.dump();
    parts.push_back(arguments.members().size() == 1 ? value : fmt::format("{}: {}", member.key, excerpt(value, 100)));
  }
  return excerpt(join(parts, ", "), 240);
}

std::string gist_of_result(const agent::ToolResult& result) {
  try {
    const Json body = parse_json(result.text);
    if (const Json& message = body["error"]["message"]; message.is_string()) return excerpt(message.text(), 240);
    if (const auto rows = body["row_count"].integer()) {
      return fmt::format("{}{}", counted(*rows, "row"), body["truncated"].is_true() ? ", and more" : "");
    }
    const auto list = std::ranges::find_if(body.members(), &Json::is_array, &Json::Member::value);
    if (const auto total = body["total"].integer(); total && list != body.members().end()) {
      return fmt::format("{}: {}", list->key, *total);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is plain text.
  }
  return excerpt(result.text, result.is_error ? 240 : 80);
}

/// Empty after Ctrl-C or Ctrl-D.
std::string read_reply(const std::stop_token& cancellation) {
  std::string line;
  while (!line.ends_with('\n') && !cancellation.stop_requested()) {
    pollfd input = {STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, interruption_latency.count()) <= 0) continue;
    char key = 0;
    if (read(STDIN_FILENO, &key, 1) != 1) break;
    line += key;
  }
  if (line.ends_with('\n')) return to_lower(trim(line));
  std::fputs("\n", stderr);
  return {};
}

class TextScreen final : public Screen {
 public:
  void on_waiting() override {
    end_line();
    if (!has_colour(stderr)) return;
    std::fputs(styled("Thinking; Ctrl-C stops", Style::Faint, stderr).c_str(), stderr);
    shows_waiting_ = true;
  }

  /// A file or a pipe gets only the answer, and none of a reply that broke off.
  void on_text(std::string_view text) override {
    if (!is_live_) return;
    hide_waiting();
    std::fputs(harmless_prose(text).c_str(), stdout);
    std::fflush(stdout);
    is_mid_line_ = !text.ends_with('\n');
  }

  void on_retry(const Error& cause, std::chrono::milliseconds wait) override {
    const double seconds = std::chrono::duration<double>(wait).count();
    trace(fmt::format("{} Trying again in {:.1f} s.", cause.message, seconds), Style::Yellow);
  }

  void on_call(const agent::ToolCall& call, int depth) override {
    trace(fmt::format("{:{}}* {} {}", "", 4 * depth, call.name, gist_of_arguments(call)), Style::Bold);
  }

  void on_result(const agent::ToolCall& /*call*/, const agent::ToolResult& result, std::chrono::microseconds took,
                 int depth) override {
    const std::string gist = gist_of_result(result);
    const std::string line = result.is_error ? "failed: " + gist : fmt::format("{} ({} ms)", gist, took.count() / 1000);
    trace(fmt::format("{:{}}  {}", "", 4 * depth, line), result.is_error ? Style::Red : Style::Faint);
  }

  void on_warning(const Warning& warning) override {
    trace(fmt::format("warning: {} [{}]", warning.message, warning.code), Style::Yellow);
  }

  Consent ask(const agent::Intent& intent, const std::stop_token& cancellation) override {
    if (!is_attended()) return Consent::NobodyToAsk;
    trace(intent.summary, Style::Yellow);
    for (const std::string& detail : intent.details) fmt::println(stderr, "  {}", harmless(detail));
    const bool may_remember = intent.always_ask_because.empty();
    if (!may_remember) trace("  " + intent.always_ask_because, Style::Yellow);
    // What was typed before the question is no answer to it.
    tcflush(STDIN_FILENO, TCIFLUSH);
    fmt::print(stderr, "Allow? [y/N{}] ", may_remember ? ", or a for all such calls in this run" : "");
    const std::string reply = read_reply(cancellation);
    if (reply == "y" || reply == "yes") return Consent::Once;
    return may_remember && (reply == "a" || reply == "all") ? Consent::Always : Consent::Refused;
  }

  void on_answer(std::string_view text, const agent::Effort& effort) override {
    if (!is_live_) fmt::println("{}", trim(text));
    end_line();
    if (!is_attended()) return;
    const std::int64_t tokens = effort.tokens.input + effort.tokens.output;
    trace(fmt::format("({}{})", counted(effort.turns, "turn"), tokens > 0 ? fmt::format(", {} tokens", tokens) : ""),
          Style::Faint);
  }

  void on_failure(const Error& error) override {
    end_line();
    if (error.code == "cancelled") {
      trace("Stopped.", Style::Yellow);
    } else {
      show_error(error.to_json(), Format::Text);
    }
  }

 private:
  void hide_waiting() {
    if (std::exchange(shows_waiting_, false)) std::fputs("\r\x1b[K", stderr);
  }

  void end_line() {
    hide_waiting();
    if (std::exchange(is_mid_line_, false)) std::fputs("\n", stdout);
    std::fflush(stdout);
  }

  void trace(std::string_view line, Style style) {
    end_line();
    fmt::println(stderr, "{}", styled(harmless(line), style, stderr));
  }

  bool is_live_ = isatty(STDOUT_FILENO);
  bool is_mid_line_ = false;
  bool shows_waiting_ = false;
};

}  // namespace

bool is_attended() {
  return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

std::unique_ptr<Screen> text_screen() {
  return std::make_unique<TextScreen>();
}

}  // namespace steelyard::cli
