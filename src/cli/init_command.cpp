// `steelyard init`: a first model of a database.
#include <fmt/format.h>

#include "authoring/init.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "result/harmless.h"

namespace steelyard::cli {
namespace {

Json init_watched(const CommandLine& line, InitOptions options) {
  EngineOptions sources = line.engine;
  // A connections.yaml that is in the folder already is the one to use.
  sources.model = options.folder + "/";
  const Engine engine(without_model(std::move(sources)));
  if (engine.warehouses().all().empty()) {
    throw Error("no_connection", "`init` needs the data to read.", "Pass --db PATH, or --connections FILE.");
  }
  const QueryWatch watch(QueryWatch::Progress::Hidden);
  options.name = line.engine.model_name;
  options.supervision.cancellation = watch.cancellation();
  options.on_step = [](std::string_view step) {
    fmt::println(stderr, "{}", styled(harmless(step), Style::Faint, stderr));
  };
  return init_model(engine, options);
}

void show_init_report(const Json& report, const std::string& folder) {
  if (report.find("guesses")) {
    fmt::println("{}", styled("Guessed from names, and borne out by the data:", Style::Bold, stdout));
  }
  for (const Json& guess : report["guesses"].items()) fmt::println("  {}", harmless(guess.text()));
  std::vector<std::string> files;
  for (const Json& file : report["files"].items()) files.push_back(harmless(file.text()));
  const auto count = [&](std::string_view key) { return report[key].integer().value_or(0); };
  fmt::println("{} {}: {}.", styled("Wrote", Style::Green, stdout), join(files, " and "),
               counts_of(count("datasets"), count("relationships"), count("metrics")));
  fmt::println(
      "Read the guesses in it, and then try:\n  steelyard check --model {0}\n  steelyard list metrics --model {0}",
      as_shell_word(folder));
}

int run_init(const CommandLine& line, const InitOptions& options) {
  if (options.folder.empty()) refuse_usage("DIR is empty");
  if (!line.caller.empty()) refuse_usage("`init` reads tables under no policy, and takes no --as");
  refuse_audit_log(line, "init");
  const Json report = init_watched(line, options);
  if (line.format != Format::Text) {
    show_response(report, {}, line.format);
    return 0;
  }
  options.is_dry_run ? fmt::print("{}", report["text"].text()) : show_init_report(report, options.folder);
  show_notes(report);
  return 0;
}

}  // namespace

void declare_init(Command program, CommandLine& line) {
  const auto options = std::make_shared<InitOptions>();
  Command init = line.runs(program.command("init", "Write a first model of the tables of --db, or of a connection."),
                           [options](const CommandLine& given) { return run_init(given, *options); });
  init.text("DIR", options->folder, "The folder for model.yaml and connections.yaml").required();
  init.text("--connection", options->connection, "The profile to use");
  init.list("--schemas,--schema", options->schemas, "Read the tables of these schemas");
  init.list("--tables,--table", options->tables, "Read these tables");
  init.count("--max-rows", "How many rows of each table to read (1000000)", 1,
             [options](std::int64_t rows) { options->max_rows = rows; });
  init.toggle("--dry-run", options->is_dry_run, "Print the model, and write nothing");
}

}  // namespace steelyard::cli
