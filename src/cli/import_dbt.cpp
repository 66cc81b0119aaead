// `steelyard import dbt`: a model from dbt's semantic manifest.
#include <fmt/format.h>

#include "authoring/dbt/import.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "result/harmless.h"

namespace steelyard::cli {
namespace {

std::vector<dbt::Remark> edits_as_remarks(const dbt::ImportReport& report) {
  std::vector<dbt::Remark> remarks;
  for (const auto& [action, object] : report.is_first ? std::span<const Edit>() : std::span(report.merge.edits)) {
    std::vector<std::string> keys;
    for (const Json* part : {&object.definition, &object.settings}) {
      for (const Json::Member& member : part->members()) keys.push_back(member.key);
    }
    remarks.push_back({object.kind, object.name,
                       action == Edit::Action::Add      ? "Added."
                       : action == Edit::Action::Remove ? "Removed."
                                                        : fmt::format("Changed its {}.", join(keys, ", "))});
  }
  return remarks;
}

/// Helpers don't count.
std::size_t count_imported(const dbt::ImportReport& report, std::string_view kind) {
  const auto is_dbts = [&](const ModelObject& one) { return one.kind == kind && !one.name.contains("__"); };
  return std::ranges::count_if(report.imported, is_dbts);
}

void show_import_json(const dbt::ImportReport& report, bool is_ok) {
  Json json = Json::object({{"ok", is_ok}, {"dialect", report.dialect}});
  for (const std::string kind : {"dataset", "relationship", "metric"}) {
    json.set(kind + 's', count_imported(report, kind));
  }
  const auto add = [&](std::string_view key, const std::vector<dbt::Remark>& remarks) {
    Json list;
    for (const auto& [kind, name, text] : remarks) {
      list.push(Json::object({{"kind", kind}, {"name", name}, {"message", text}}));
    }
    json.set_unless_blank(key, std::move(list));
  };
  add("edits", edits_as_remarks(report));
  add("conflicts", report.merge.conflicts);
  add("left_out", report.remarks.left_out);
  add("differences", report.remarks.differences);
  fmt::println("{}", json.dump());
}

void show_remarks(std::string_view title, const std::vector<dbt::Remark>& remarks) {
  if (remarks.empty()) return;
  fmt::println("{}", styled(title, Style::Bold, stdout));
  for (const auto& [kind, name, text] : remarks) fmt::println("  {} {}: {}", kind, harmless(name), harmless(text));
}

void show_import_text(const dbt::ImportReport& report, const dbt::ImportOptions& options) {
  show_remarks("Left out:", report.remarks.left_out);
  show_remarks("Differs from MetricFlow:", report.remarks.differences);
  show_remarks(options.only_checks ? "An import would do this:" : "Since the last import:", edits_as_remarks(report));
  show_remarks(options.only_checks ? "It would need --overwrite:" : "Overwritten:", report.merge.conflicts);
  const bool is_current = report.merge.edits.empty();
  if (options.only_checks && !is_current) {
    fmt::println("{} {} {}.", styled("Drift:", Style::Red, stdout), options.folder,
                 report.is_first ? "holds no model" : "does not say what the manifest does");
    return;
  }
  fmt::println("{} {} has {} from dbt, whose SQL was read as {}'s.",
               styled(is_current ? "Up to date:" : "Imported:", Style::Green, stdout), options.folder,
               counts_of(count_imported(report, "dataset"), count_imported(report, "relationship"),
                         count_imported(report, "metric")),
               report.dialect);
  if (report.is_first) {
    fmt::println("Put a connections.yaml there, and then run: steelyard check --model {}",
                 as_shell_word(options.folder));
  }
}

int run_import(const CommandLine& line, dbt::ImportOptions options) {
  if (line.format != Format::Text && line.format != Format::Json) refuse_usage("`import` writes text or JSON");
  options.model_name = line.engine.model_name;
  options.fallback_dialect = [&] {
    EngineOptions beside = line.engine;
    beside.model = options.folder;
    return std::string(Engine(without_model(beside)).dialect_for({}, {}).name);
  };
  const dbt::ImportReport report = dbt::import_project(options);
  const bool is_ok = !options.only_checks || report.merge.edits.empty();
  if (line.format == Format::Json) {
    show_import_json(report, is_ok);
  } else {
    show_import_text(report, options);
  }
  return is_ok ? 0 : 1;
}

}  // namespace

void declare_import(Command program, CommandLine& line) {
  const auto options = std::make_shared<dbt::ImportOptions>();
  Command command = line.runs(program.group("import", "Make a model from another tool's: dbt.")
                                  .command("dbt", "Make or update a model from dbt's semantic manifest."),
                              [options](const CommandLine& given) { return run_import(given, *options); });
  command.text("MANIFEST", options->manifest, "semantic_manifest.json, or the dbt project's folder").required();
  command.text("DIR", options->folder, "The model's folder").required();
  command.text("--dialect", options->dialect, "The SQL that dbt's expressions are in (its adapter's)");
  command.toggle("--check", options->only_checks, "Write nothing, and exit with 1 if an import would change the model")
      .excludes(command.toggle("--overwrite", options->overwrites, "Let dbt win over changes that were made here"));
  command.list("--schema", options->schemas, "THEIRS=OURS: name the schema OURS for dbt's tables in THEIRS");
}

}  // namespace steelyard::cli
