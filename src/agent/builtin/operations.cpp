#include "agent/builtin/operations.h"

#include <algorithm>

namespace steelyard::agent {

std::string_view category_of(const Operation& operation) {
  if (operation.toolset == "metrics" || operation.toolset == "analysis") return "semantic_tools";
  if (operation.toolset != "database") return {};
  return operation.touches_warehouse() ? "db_tools" : "context_search_tools";
}

Reply invoke_for_model(const Operation& operation, const Json& arguments, const Backend& backend, const Bounds& bounds,
                       const std::stop_token& cancellation) {
  Call call{backend.engine, arguments, backend.caller, bounds};
  call.supervision.cancellation = cancellation;
  return backend.ledger.invoke(operation, call, {.transport = "agent"});
}

Tool tool_of(const Operation& operation, const Backend& backend, std::size_t max_bytes) {
  Bounds bounds = Bounds::for_agents();
  bounds.max_chars = std::min(bounds.max_chars.value_or(max_bytes), max_bytes);
  return {.name = std::string(operation.name),
          .category = std::string(category_of(operation)),
          .is_read_only = true,
          .description = std::string(operation.description),
          .schema = operation.input_schema(false),
          .run = [&operation, backend, bounds](const Json& arguments, const std::stop_token& cancellation) {
            const Reply reply = invoke_for_model(operation, arguments, backend, bounds, cancellation);
            return ToolResult{reply.body.dump(), !reply.error_code.empty()};
          }};
}

std::vector<Tool> operation_tools(const Backend& backend, std::size_t max_bytes) {
  const Engine& engine = backend.engine;
  const bool can_query = engine.can_execute();
  const bool is_restricted = is_under_policy(engine, backend.caller);
  std::vector<Tool> tools;
  for (const Operation& operation : operations()) {
    const std::string_view category = category_of(operation);
    const bool needs_model = category == "semantic_tools" || operation.name == "search_metrics";
    if (category.empty() || (needs_model && !engine.has_model())) continue;
    if ((operation.touches_warehouse() && !can_query) || (operation.bypasses_policies && is_restricted)) continue;
    tools.push_back(tool_of(operation, backend, max_bytes));
  }
  return tools;
}

}  // namespace steelyard::agent
