#include "agent/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "agent/loop/loop.h"
#include "agent/prompts.h"
#include "base/document.h"
#include "base/text.h"

namespace steelyard::agent {
namespace {

/// One question put to one arm.
class Attempt {
 public:
  Attempt(const Trial& trial, std::span<const Operation* const> operations) : trial_(trial) {
    for (const Operation* operation : operations) toolbox_.add(recording(*operation));
    toolbox_.add({.name = "decline",
                  .is_read_only = true,
                  .description = "Say that the question can't be answered, or is not clear.",
                  .schema = parse_json(R"({"type":"object","properties":{"reason":{"type":"string"}}})"),
                  .run = [this](const Json&, const std::stop_token&) {
                    has_declined_ = true;
                    return ToolResult{"Noted. Now tell the user."};
                  }});
  }

  void score(const KnownQuestion& question, const std::string& instructions, Scorecard& card, Effort& effort) {
    const Json& now = trial_.questions.now;
    const std::string message = fmt::format(
        "{}\n\n{}{}", question.ask, now.is_null() ? "" : "It is now " + now.text() + ". ", prompt_named("question"));
    Json details;
    bool is_answered = false;
    try {
      History history;
      const Loop loop{trial_.model, toolbox_, nobody_, effort, instructions, trial_.max_turns};
      details.set("answer", excerpt(loop.answer(history, message, trial_.cancellation), 300));
      is_answered = !has_declined_;
    } catch (const Error& error) {
      if (error.code != "too_many_turns" && error.code != "empty_reply") throw;
      card.note_failure(question, Json::object({{"error", error.to_json()}}));
      return;
    }
    details.set_unless_blank("query", last_arguments_);
    card.note(question, is_answered, is_answered && last_query_ && question.is_within(all_rows()), details);
  }

 private:
  Tool recording(const Operation& operation) {
    Tool tool = tool_of(operation, trial_.backend, max_result_bytes(trial_.model));
    tool.run = [this, &operation, run = tool.run](Json arguments, const std::stop_token& cancellation) {
      for (const auto& [key, value] : {std::pair("now", trial_.questions.now), {"connection", trial_.connection}}) {
        if (std::ranges::contains(operation.parameters, key, &Parameter::name)) arguments.set_unless_blank(key, value);
      }
      ToolResult result = run(arguments, cancellation);
      if (Json response = parse_json(result.text); response["rows"].is_array()) {
        last_query_ = &operation;
        last_arguments_ = std::move(arguments);
        last_response_ = std::move(response);
      }
      return result;
    };
    return tool;
  }

  /// The right query is not marked down because its rows were cut to fit the model's context.
  Json all_rows() const {
    if (!last_response_["truncated"].is_true()) return last_response_["rows"];
    const Bounds bounds = {.default_rows = max_known_rows, .max_rows = max_known_rows};
    Json arguments = last_arguments_;
    if (std::ranges::contains(last_query_->parameters, "max_rows", &Parameter::name)) {
      arguments.set("max_rows", max_known_rows);
    }
    return invoke_for_model(*last_query_, arguments, trial_.backend, bounds, trial_.cancellation).body["rows"];
  }

  const Trial& trial_;
  Audience nobody_;
  Warden warden_{{}, nobody_};
  Toolbox toolbox_{warden_};
  bool has_declined_ = false;
  const Operation* last_query_ = nullptr;
  Json last_arguments_;
  Json last_response_;
};

Json run_arm(const Trial& trial, const std::string& instructions, std::span<const Operation* const> operations) {
  Scorecard card;
  Effort effort;
  for (const KnownQuestion& question : trial.questions.all) {
    Attempt(trial, operations).score(question, instructions, card, effort);
  }
  return card.report(effort.to_json());
}

/// A line for each table, with its columns and their types. What the model says of them is left out.
std::string schema_dump(const Trial& trial) {
  const auto all_of = [&](std::string_view operation, Json arguments) {
    arguments.set_unless_blank("connection", trial.connection);
    Reply reply = invoke_for_model(*operation_named(operation), arguments, trial.backend, {}, trial.cancellation);
    if (!reply.error_code.empty()) throw Error(reply.error_code, reply.body["error"]["message"].text());
    return std::move(reply.body);
  };
  const Json tables = all_of("list_tables", Json::object());
  std::string dump = fmt::format("\nDialect: {}\n", tables["dialect"].text());
  for (const Json& table : tables["tables"].items()) {
    const Json details =
        all_of("describe_table", Json::object({{"table_name", table["name"]}, {"schema_name", table["schema"]}}));
    std::vector<std::string> columns;
    for (const Json& column : details["columns"].items()) {
      columns.push_back(column["name"].text() + ' ' + column["type"].text());
    }
    const std::string& schema = table["schema"].text();
    dump += fmt::format("{}{}{}({})\n", schema, schema.empty() ? "" : ".", table["name"].text(), join(columns, ", "));
  }
  return dump;
}

}  // namespace

Json Trial::with_tools(const std::vector<std::string>& toolsets) const {
  std::vector<const Operation*> tools;
  for (const Operation& operation : operations()) {
    if (std::ranges::contains(toolsets, operation.toolset)) tools.push_back(&operation);
  }
  return run_arm(*this, rules_for("steelyard", toolsets), tools);
}

Json Trial::with_sql() const {
  return run_arm(*this, prompt_named("sql") + schema_dump(*this), std::array{operation_named("read_query")});
}

}  // namespace steelyard::agent
