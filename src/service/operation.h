// What can be asked of Steelyard. Each operation is stated once, and MCP, HTTP and the CLI are derived from it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"
#include "engine/session.h"
#include "policy/caller.h"

namespace steelyard {

/// What bounds a response. The defaults suit a reader that has no bounds, such as a file.
struct Bounds {
  std::optional<std::int64_t> default_rows;
  std::optional<std::int64_t> max_rows;
  std::optional<std::int64_t> page_size;
  std::optional<std::size_t> max_chars;

  /// For a reader that pays for every token.
  static constexpr Bounds for_agents() { return {500, 5'000, 100, 32'000}; }
};

struct Call {
  const Engine& engine;
  const Json& arguments;
  const Caller& caller;
  Bounds bounds;
  Supervision supervision;
  /// Where a result's rows go instead of into the response.
  RowSink* rows = nullptr;

  /// The argument of that name, read as in base/arguments.h.
  std::string_view text(std::string_view key) const;
  bool flag(std::string_view key) const;
  std::optional<std::int64_t> count(std::string_view key, std::int64_t least = 0) const;
  /// The argument's position in `choices`; the first where it is absent.
  std::size_t choice(std::string_view key, const Texts& choices) const;

  /// The one that `connection` names, else the default. Refuses where execution is off.
  Warehouse& warehouse() const;
  /// The one that `dialect` names, else the connection's.
  const sql::Dialect& dialect() const;

  Call with(const Json& other_arguments) const { return {engine, other_arguments, caller, bounds, supervision, rows}; }
};

struct Parameter {
  enum class Use : std::uint8_t { Optional, Required, Unlisted };

  std::string_view name;
  /// JSON Schema, as text.
  std::string_view schema;
  std::string_view description = {};
  /// An unlisted one is accepted, but not worth its place in a tool's definition.
  Use use = Use::Optional;
};

using Handler = Json (*)(const Call& call);

struct Operation {
  /// The name of its MCP tool.
  std::string_view name;
  /// Empty for one that is not a tool.
  std::string_view toolset;
  /// The words that call it on the command line, if any.
  std::string_view command;
  /// A short name that it has under /api/v1/, beside its own.
  std::string_view route = {};
  std::string_view description;
  std::vector<Parameter> parameters;
  Handler handler;
  /// Set for one that touches a warehouse, and so may take long: refuses all that can be refused without doing so.
  Handler rehearsal = nullptr;
  /// The member of its response that is a list, to be shown as a table or cut to fit.
  std::string_view listing = {};
  /// Members that are left out of a response that would not fit, in that order.
  std::vector<std::string_view> optional_parts = {};
  /// It shows what no policy filters, so a caller under one is refused.
  bool bypasses_policies = false;
  /// It changes the model's files.
  bool writes = false;
  /// A further toolset that has it.
  std::string_view also_in = {};

  bool touches_warehouse() const { return rehearsal != nullptr; }
  bool is_in(std::span<const std::string> toolsets) const;
  bool takes_query() const;
  Json input_schema(bool with_unlisted) const;
};

std::span<const Operation> operations();
/// Null where there is none.
const Operation* operation_named(std::string_view name);

/// Whether the model, if there is one, keeps any row, field or metric from the caller.
bool is_under_policy(const Engine& engine, const Caller& caller);

/// Whether the error is of this moment, and says nothing of what was asked.
bool is_transient(const Error& error);

struct Reply {
  /// The response, or {"error": ...}.
  Json body;
  /// Empty for a success.
  std::string error_code;
};

/// Never throws. An error comes with a `suggested_retry` only once that has been rehearsed.
Reply invoke(const Operation& operation, const Call& call);
Reply refusal(const Error& error);

std::string_view version();

}  // namespace steelyard
