// `steelyard diff`: what a change to a model does.
#include <fmt/format.h>

#include <filesystem>

#include "authoring/diff/numbers.h"
#include "authoring/diff/report.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"

namespace steelyard::cli {
namespace {

struct DiffFlags {
  std::string base;
  std::string queries;
  std::string connection;
  std::string fail_on;
  bool execute = false;
};

/// A path that exists goes before a commit of the same name.
std::optional<ModelVersion> base_version(const std::string& base, const ModelFolder& folder, std::string_view name) {
  if (std::error_code ignored; !std::filesystem::exists(base, ignored)) {
    return version_if_any(files_at_commit(folder, base), name);
  }
  std::optional<ModelVersion> version = version_if_any(ModelFolder(base).read(), name);
  if (!version) throw Error("unknown_base", fmt::format("There is no model in {}.", base));
  return version;
}

std::vector<Json> queries_at(const std::string& path) {
  const std::string text = path.empty() ? "" : read_file(path);
  try {
    return queries_in(text);
  } catch (const Error& error) {
    throw error.in_file(path, error.code);
  }
}

void measure_changes(Changes& changes, const ModelVersion& before, const ModelVersion& after, const CommandLine& line,
                     const DiffFlags& flags) {
  const Engine engine(without_model(line.engine));
  engine.require_execution();
  const Caller caller = caller_named(line.caller, line.serve.gate.keys_file);
  const QueryWatch watch;
  add_numbers(changes, before, after,
              {engine, engine.warehouses().named(flags.connection), caller, {watch.cancellation()}});
}

bool fails(const Changes& changes, std::string_view fail_on) {
  if (fail_on == "edit") return !changes.edits.empty();
  return !fail_on.empty() && (!changes.breakages.empty() || (fail_on == "change" && !changes.meanings.empty()));
}

int run_diff(const CommandLine& line, const DiffFlags& flags) {
  if (line.engine.model.empty()) refuse_missing_model();
  if (line.format != Format::Text && line.format != Format::Json) refuse_usage("`diff` writes Markdown or JSON");
  if (flags.execute) refuse_audit_log(line, "diff");
  const ModelFolder folder(line.engine.model);
  const ModelVersion after(folder.read(), line.engine.model_name);
  const std::optional<ModelVersion> before = base_version(flags.base, folder, after.model().name);
  const std::vector<Json> queries = queries_at(flags.queries);
  Changes changes = before ? changes_between(*before, after, queries) : changes_from_nothing(after);
  if (flags.execute && before) measure_changes(changes, *before, after, line, flags);

  std::vector<Issue> errors = after.snapshot->issues;
  std::erase_if(errors, std::not_fn(&Issue::is_error));
  show_issues(errors, stderr);
  if (line.format == Format::Json) {
    fmt::println("{}", changes_as_json(changes, flags.base).dump());
  } else {
    fmt::print("{}", changes_as_markdown(changes, flags.base));
  }
  return !errors.empty() || fails(changes, flags.fail_on) ? 1 : 0;
}

}  // namespace

void declare_diff(Command program, CommandLine& line) {
  const auto flags = std::make_shared<DiffFlags>();
  Command diff = line.runs(program.command("diff", "Say what a change to the model does to its metrics, in Markdown."),
                           [flags](const CommandLine& given) { return run_diff(given, *flags); });
  diff.text("BASE", flags->base, "The earlier version: a folder, a file, or a git branch, tag or commit").required();
  const Flag execute = diff.toggle("--execute", flags->execute, "Add the numbers before and after");
  diff.text("--connection", flags->connection, "The profile to use").needs(execute);
  diff.text("--queries", flags->queries, "Try these too: a list of queries, or an audit log").shown_as("FILE");
  diff.value("--fail-on", "Exit with 1 on any break; or change (of meaning) too; or any edit",
             [flags](const std::string& level) {
               if (level != "break" && level != "change" && level != "edit") {
                 refuse_usage("--fail-on must be break, change or edit");
               }
               flags->fail_on = level;
             });
}

}  // namespace steelyard::cli
