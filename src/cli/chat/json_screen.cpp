// The agent's work, for a script.
#include <fmt/format.h>

#include "cli/chat/screen.h"

namespace steelyard::cli {
namespace {

class JsonScreen final : public Screen {
 public:
  explicit JsonScreen(bool shows_events) : shows_events_(shows_events) {}

  void on_start(const Json& heading) override {
    summary_.set_unless_blank("conversation", heading["conversation"]);
    event("start", heading);
  }

  void on_text(std::string_view text) override { event("text", Json::object({{"text", text}})); }

  void on_retry(const Error& cause, std::chrono::milliseconds wait) override {
    event("retry", Json::object({{"message", cause.message}, {"wait_ms", wait.count()}}));
  }

  void on_call(const agent::ToolCall& call, int depth) override {
    event("tool_call", about(call, depth).set("arguments", call.parsed_or_empty()));
  }

  void on_result(const agent::ToolCall& call, const agent::ToolResult& result, std::chrono::microseconds took,
                 int depth) override {
    const Json milliseconds =
        Json::number(fmt::format("{:.3f}", std::chrono::duration<double, std::milli>(took).count()));
    event("tool_result",
          about(call, depth).set("is_error", result.is_error).set("ms", milliseconds).set("text", result.text));
  }

  void on_warning(const Warning& warning) override {
    const Json members = warning.to_json();
    warnings_.push(members);
    event("warning", members);
  }

  void on_answer(std::string_view text, const agent::Effort& effort) override {
    finish("answer", Json::object({{"answer", text}, {"effort", effort.to_json()}}));
  }

  void on_failure(const Error& error) override { finish("error", Json::object({{"error", error.to_json()}})); }

 private:
  static Json about(const agent::ToolCall& call, int depth) {
    return Json::object({{"id", call.id}, {"name", call.name}, {"depth", depth}});
  }

  void event(std::string_view type, Json members) const {
    if (!shows_events_) return;
    members.members().insert(members.members().begin(), {"type", type});
    fmt::println("{}", members.dump());
    std::fflush(stdout);
  }

  void finish(std::string_view type, const Json& members) {
    event(type, members);
    if (shows_events_) return;
    summary_.members().append_range(members.members());
    fmt::println("{}", summary_.set_unless_blank("warnings", warnings_).dump());
  }

  bool shows_events_;
  Json summary_ = Json::object();
  Json warnings_;
};

}  // namespace

std::unique_ptr<Screen> json_screen(Format format) {
  return std::make_unique<JsonScreen>(format == Format::Jsonl);
}

}  // namespace steelyard::cli
