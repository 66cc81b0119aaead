// The `mcp doctor` command.
#include <fmt/format.h>

#include <filesystem>

#include "base/document.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/clients/launch.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "mcp/client/client.h"

namespace steelyard::cli {
namespace {

/// Past a server's own timeout for a query, so that it is the server that says so.
constexpr std::chrono::seconds doctors_patience{70};

/// A command gets the person's whole environment, and must print only messages, as the strictest client has it.
mcp::ServerSettings settings_of(const ServerEntry& entry, const std::string& name) {
  mcp::ServerSettings settings = {.name = name, .may_print_noise = false, .timeout = doctors_patience};
  if (entry.url.empty()) {
    settings.program = {entry.command, own_variables()};
    for (const auto& [variable, value] : entry.variables) settings.program.variables[variable] = value;
    return settings;
  }
  settings.kind = mcp::ServerSettings::Kind::Http;
  settings.url = mcp_url(entry.url);
  settings.headers.assign(entry.headers.begin(), entry.headers.end());
  if (!entry.token_env.empty()) {
    settings.secrets = {required_variable(entry.token_env)};
    settings.headers.emplace_back("Authorization", "Bearer " + settings.secrets[0]);
  }
  return settings;
}

/// The client's hints are about any server in .mcp.json. These are about ours.
void add_doctors_hint(Error& error) {
  constexpr auto hints = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Can't start", "If the program has moved, run `steelyard mcp setup` again."},
      {"did not answer", "Check that its command has --mcp-stdio."},
      {"can't be reached", "Check that `steelyard serve` is running, and its --host and --port."},
      {"HTTP 401", "Name the variable that holds a valid key with --token-env."},
      {"HTTP 403", "The server's --allowed-hosts must list the name in this URL."},
      {"HTTP 404", "The URL of a Steelyard server ends in /mcp."},
      {"HTTP 405", "The URL of a Steelyard server ends in /mcp."},
  });
  for (const auto& [symptom, hint] : hints) {
    if (error.message.contains(symptom)) error.hint = hint;
  }
}

/// Takes a client's steps one at a time. Each returns what it found, in words.
class Examination {
 public:
  explicit Examination(const CommandLine& line) : line_(line) {}

  std::string read_configuration() {
    const ClientFlags& flags = line_.client;
    if (flags.client.empty() || !flags.url.empty()) {
      entry_ = entry_for(line_, 0);
    } else {
      const Client& client = client_named(flags.client);
      const std::string path = client.config_path(flags.config);
      try {
        entry_ = client.entry_in(std::filesystem::exists(path) ? read_file(path) : "", flags.name);
      } catch (const Error& error) {
        throw error.in_file(path, error.code);
      }
    }
    // Arguments and query strings may hold secrets.
    return entry_.url.empty() ? entry_.command[0] : mcp_url(entry_.url.substr(0, entry_.url.find('?')));
  }

  std::string connect() {
    client_ = std::make_unique<mcp::Client>(settings_of(entry_, line_.client.name));
    try {
      const mcp::Greeting& greeting = client_->greeting();
      return fmt::format("{} {}, speaking MCP {}", greeting.name, greeting.version, greeting.revision);
    } catch (Error& error) {
      add_doctors_hint(error);
      throw;
    }
  }

  std::string list_tools() {
    for (const mcp::RemoteTool& tool : client_->list_tools()) tools_.push_back(tool.name);
    if (tools_.empty()) throw Error("not_mcp", "The server has no tools.");
    return join(tools_, ", ");
  }

  std::string find_metric() {
    if (!std::ranges::contains(tools_, "list_metrics")) return "not checked, for want of the metrics toolset";
    const Json page = call("list_metrics", Json::object({{"limit", 20}}));
    for (const Json& metric : page["metrics"].items()) {
      if (metric.find("unavailable") || metric["kind"] == "window") continue;
      query_ = Json::object({{"metrics", Json::array({metric["name"]})}});
      call("compile_sql", query_);
      return fmt::format("{} listed; {} compiles", page["total"].text(), metric["name"].text());
    }
    throw Error("unknown_metric", "This caller sees no metric.", "Check the model, and the caller's roles.");
  }

  std::string run_query() {
    if (query_.is_null()) return "not checked";
    const Json answer = call("run_query", query_.set("row_limit", 1), "forbidden");
    return answer.find("error") ? "not used: the server only compiles" : "a query ran";
  }

 private:
  Json call(const std::string& tool, const Json& arguments, std::string_view tolerated = {}) {
    Json answer = parse_json(mcp::text_of_result(client_->call(tool, arguments)));
    const Json& error = answer["error"];
    if (error.is_null() || error["code"].text() == tolerated) return answer;
    throw Error(error["code"].text(), error["message"].text(), error["hint"].text());
  }

  const CommandLine& line_;
  ServerEntry entry_;
  std::unique_ptr<mcp::Client> client_;
  std::vector<std::string> tools_;
  Json query_;
};

constexpr auto steps = std::to_array<std::pair<std::string_view, std::string (Examination::*)()>>({
    {"configuration", &Examination::read_configuration},
    {"connection", &Examination::connect},
    {"tools", &Examination::list_tools},
    {"metrics", &Examination::find_metric},
    {"warehouse", &Examination::run_query},
});

void show_check(const Json& check) {
  const Json& error = check["error"];
  if (error.is_null()) {
    fmt::println("{}     {}: {}", styled("ok", Style::Green, stdout), check["name"].text(), check["found"].text());
  } else {
    fmt::println("{} {}: {} [{}]", styled("failed", Style::Red, stdout), check["name"].text(), error["message"].text(),
                 error["code"].text());
    if (error.find("hint")) fmt::println("       {}", error["hint"].text());
  }
  std::fflush(stdout);
}

}  // namespace

int mcp_doctor(const CommandLine& line) {
  const ClientFlags& flags = line.client;
  if (flags.client.empty() && flags.url.empty() && line.engine.model.empty() &&
      !std::ranges::contains(line.serve.toolsets, "database")) {
    throw Error("invalid_usage", "There is nothing to examine.", "Pass --client NAME, --url URL or --model PATH.");
  }
  if (!flags.client.empty()) client_named(flags.client);

  Examination examination(line);
  Json checks;
  bool is_healthy = true;
  for (const auto& [name, step] : steps) {
    Json check = Json::object({{"name", name}});
    try {
      check.set("found", (examination.*step)());
    } catch (const Error& error) {
      check.set("error", error.to_json());
      is_healthy = false;
    }
    if (line.format != Format::Json) show_check(check);
    checks.push(std::move(check));
    if (!is_healthy) break;
  }
  if (line.format == Format::Json) {
    fmt::println("{}", Json::object({{"healthy", is_healthy}, {"checks", checks}}).dump());
  }
  return is_healthy ? 0 : 1;
}

}  // namespace steelyard::cli
