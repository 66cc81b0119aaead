// `steelyard validate`, and `steelyard check`, which goes on to try the model against its warehouse.
#include <fmt/format.h>

#include <filesystem>

#include "authoring/check.h"
#include "base/counted.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "engine/model_files.h"
#include "result/harmless.h"
#include "service/validation.h"

namespace steelyard::cli {
namespace {

Reading read_named_model(const CommandLine& line) {
  if (line.engine.model.empty()) refuse_missing_model();
  return read_models(read_model_files(line.engine.model), line.engine.model_name);
}

/// "1 error, 2 warnings".
std::string tally_of(std::span<const Issue> issues) {
  const std::size_t errors = std::ranges::count_if(issues, &Issue::is_error);
  return fmt::format("{}, {}", counted(errors, "error"), counted(issues.size() - errors, "warning"));
}

int run_validate(const CommandLine& line) {
  const Reading reading = read_named_model(line);
  if (line.format != Format::Text) {
    show_response(validation_report(reading), "issues", line.format);
    return has_error(reading.issues) ? 1 : 0;
  }
  show_issues(reading.issues, stdout);
  if (has_error(reading.issues)) {
    fmt::println("{} {}.", styled("Invalid:", Style::Red, stdout), tally_of(reading.issues));
    return 1;
  }
  for (const auto& model : reading.models) {
    fmt::println("{} model '{}' has {}.", styled("Valid:", Style::Green, stdout), harmless(model->name),
                 counts_of(*model));
  }
  return 0;
}

struct CheckFlags {
  CheckOptions options;
  std::string annotate;
};

/// A CI wants paths from the root of the repository, which is where it runs commands.
std::string path_for_ci(const Issue& issue, const CommandLine& line) {
  return std::filesystem::proximate(issue.file.empty() ? line.engine.model : issue.file);
}

std::string with_hint(const Issue& issue) {
  return issue.hint.empty() ? issue.message : fmt::format("{}\n{}", issue.message, issue.hint);
}

std::string escaped_for_github(std::string_view text, std::string_view more_marks = {}) {
  std::string escaped;
  for (const char c : text) {
    const bool is_special = c == '%' || c == '\r' || c == '\n' || more_marks.contains(c);
    escaped += is_special ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return escaped;
}

void annotate_for_github(const CheckReport& report, const CommandLine& line) {
  for (const Issue& issue : report.issues) {
    fmt::println("::{} file={},line={},title={}::{}", issue.is_error() ? "error" : "warning",
                 escaped_for_github(path_for_ci(issue, line), ":,"), std::max(issue.line, 1), issue.code,
                 escaped_for_github(with_hint(issue)));
  }
}

/// A Code Quality report.
void annotate_for_gitlab(const CheckReport& report, const CommandLine& line) {
  Json findings = Json::array();
  for (const Issue& issue : report.issues) {
    const std::string path = path_for_ci(issue, line);
    const Json lines = Json::object({{"begin", std::max(issue.line, 1)}});
    findings.push(Json::object({{"description", with_hint(issue)},
                                {"check_name", issue.code},
                                {"fingerprint", fmt::format("{:016x}", std::hash<std::string>()(path + issue.message))},
                                {"severity", issue.is_error() ? "major" : "minor"},
                                {"location", Json::object({{"path", path}, {"lines", lines}})}}));
  }
  fmt::println("{}", findings.dump());
}

void show_check_verdict(const CheckReport& report, std::FILE* file) {
  std::vector<std::string> tried;
  for (const auto& [kind, count, line] : report.checked.members()) {
    tried.push_back(counted(count.integer().value_or(0), kind.substr(0, kind.size() - 1)));
  }
  fmt::println(file, "{} {}.{}",
               report.is_ok ? styled("Passed:", Style::Green, file) : styled("Failed:", Style::Red, file),
               tally_of(report.issues), tried.empty() ? "" : fmt::format(" Tried {}.", join(tried, ", ")));
}

CheckReport check_watched(const CommandLine& line, CheckOptions options) {
  const Reading reading = read_named_model(line);
  const Engine engine(without_model(line.engine));
  QueryWatch watch;
  options.supervision.cancellation = watch.cancellation();
  options.on_step = [&](std::string_view step) { watch.show_step(fmt::format("Trying {}", step)); };
  return check_models(reading, engine, options);
}

int run_check(const CommandLine& line, const CheckFlags& flags) {
  if (!line.caller.empty()) refuse_usage("`check` sees all of a model, and takes no --as. A test may have `as`");
  refuse_audit_log(line, "check");
  if (!flags.annotate.empty() && line.format != Format::Text) refuse_usage("--annotate excludes --format");
  const CheckReport report = check_watched(line, flags.options);
  if (line.format != Format::Text) {
    show_response(report.to_json(), "issues", line.format);
    return report.is_ok ? 0 : 1;
  }
  if (flags.annotate == "github") annotate_for_github(report, line);
  if (flags.annotate == "gitlab") annotate_for_gitlab(report, line);
  std::FILE* for_people = flags.annotate == "gitlab" ? stderr : stdout;
  if (flags.annotate != "github") show_issues(report.issues, for_people);
  show_check_verdict(report, for_people);
  return report.is_ok ? 0 : 1;
}

}  // namespace

void declare_validate(Command program, CommandLine& line) {
  line.runs(program.command("validate", "Check a model, and list every fault with its place and its fix."),
            run_validate);
}

void declare_check(Command program, CommandLine& line) {
  const auto flags = std::make_shared<CheckFlags>();
  Command check = line.runs(program.command("check", "Try all of a model against its warehouse, and run its tests."),
                            [flags](const CommandLine& given) { return run_check(given, *flags); });
  check.text("--connection", flags->options.connection, "The profile to use");
  check.toggle("--schema-only", flags->options.schema_only, "Read no rows: try only names and types");
  check.toggle("--strict", flags->options.is_strict, "Fail on a warning too");
  check.value("--annotate", "github or gitlab: write the findings as that CI reads them",
              [flags](const std::string& ci) {
                if (ci != "github" && ci != "gitlab") refuse_usage("--annotate must be github or gitlab");
                flags->annotate = ci;
              });
}

}  // namespace steelyard::cli
