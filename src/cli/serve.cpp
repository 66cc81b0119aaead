// The `serve` command.
#include "cli/commands.h"
#include "cli/output.h"
#include "mcp/stdio.h"

namespace steelyard::cli {

int serve(const CommandLine& line) {
  if (!line.serve.mcp_stdio) throw Error("invalid_usage", "`serve` needs --mcp-stdio.");
  const Engine engine(line.engine);
  const std::shared_ptr<const Snapshot> snapshot = engine.snapshot();
  show_issues(snapshot->issues, stderr);
  if (has_error(snapshot->issues)) throw Error("invalid_model", "The model has errors, so it is not served.");
  snapshot->model->require_usable();

  const mcp::Server server(engine, line.serve.toolsets, line.serve.bounds);
  mcp::serve_stdio(server, {}, line.engine.max_concurrent_executions);
  return 0;
}

}  // namespace steelyard::cli
