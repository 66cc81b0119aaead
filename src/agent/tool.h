// What the model can call.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.h"

namespace steelyard::agent {

/// What one call would do, for the permission rules and for the person who is asked. Its text is shown harmlessly.
struct Intent {
  /// What a rule's pattern is matched against, for a tool with `subject_per_call`.
  std::string subject;
  /// One line, such as "Write reports/handover.md (2,140 bytes)".
  std::string summary;
  /// More lines: the command, and what it may reach.
  std::vector<std::string> details;
  /// If set, the call asks even where a rule allows it, and no answer is remembered. A sentence that says why.
  std::string always_ask_because;
};

struct ToolResult {
  /// The loop cuts a long one to fit.
  std::string text;
  bool is_error = false;
};

struct Tool {
  /// What the model calls: at most 64 of a-z, A-Z, 0-9, _ and -.
  std::string name;
  /// What a rule's `tool` is matched against: `db_tools`, `skills`, `mcp.NAME`, ...
  std::string category;
  /// What a rule's pattern is matched against, where that is not `name`.
  std::string subject;
  /// Each call names its own subject, such as a skill. The tool's source then hides the subjects that are denied.
  bool subject_per_call = false;
  /// It changes nothing and reaches no outside service, so it needs no rule to be allowed, and `explore` may use it.
  bool is_read_only = false;

  std::string description;
  /// JSON Schema of an object.
  Json schema;

  /// Both get an object. An Error that either throws becomes the call's result, so `describe` may refuse a call before
  /// anybody is asked. Without `describe`, the prompt shows the arguments.
  std::function<Intent(const Json& arguments)> describe;
  /// Soon after `cancellation` is requested, from another thread, it returns or throws.
  std::function<ToolResult(const Json& arguments, const std::stop_token& cancellation)> run;
};

/// What skills or servers have at the moment. They are asked before each of the person's messages, so that a new one
/// needs no restart. The tools are valid until the next offer.
struct Offer {
  std::vector<Tool> tools;
  /// For the system prompt.
  std::string instructions;
  /// For the person, such as that a server is down. The same one is shown only once.
  std::vector<Warning> warnings;
};

}  // namespace steelyard::agent
