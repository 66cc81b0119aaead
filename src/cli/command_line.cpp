#include "cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "base/suggestions.h"
#include "base/text.h"
#include "mcp/server.h"
#include "query/query.h"

namespace steelyard::cli {
namespace {

constexpr std::array<std::string_view, 5> format_names = {"text", "json", "csv", "jsonl", "parquet"};

/// The DOSI_ variables count too, so that a server whose command was swapped keeps its settings.
std::string from_environment(std::string_view name) {
  for (const std::string_view prefix : {"STEELYARD_", "DOSI_"}) {
    const char* value = std::getenv(fmt::format("{}{}", prefix, name).c_str());
    if (value && *value) return value;
  }
  return {};
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", fmt::format("steelyard {}", version()));
    app_.fallthrough()->require_subcommand(0, 1);
    add_common_flags();
    add_serve_flags();
    command(app_, "validate", "Check a model, and list every fault with its place and its fix.")->callback([this] {
      line_.command = CommandLine::Command::Validate;
    });
    for (const Operation& operation : operations()) {
      if (!operation.command.empty()) add_operation(operation);
    }
    command(app_, "serve", "Serve MCP and the REST API. The server flags above are its own.");
    add_mcp_commands();
  }

  std::optional<CommandLine> parse(int argc, char** argv) {
    try {
      if (argc < 2 && from_environment("MODEL").empty()) throw CLI::CallForHelp();
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      if (const std::vector<std::string> extras = app_.remaining(true); !extras.empty()) throw unknown_word(extras[0]);
      if (const CLI::App* list = app_.get_subcommand("list"); list->parsed() && list->get_subcommands().empty()) {
        throw Error("invalid_usage", "`list` needs to know what to list.", list->get_description());
      }
      throw Error("invalid_usage", fmt::format("{}.", error.what()), "See steelyard --help.");
    }
    complete();
    return std::move(line_);
  }

 private:
  void add_common_flags() {
    EngineOptions& engine = line_.engine;
    text(app_, "--model,--path", engine.model, "The model's file or folder [STEELYARD_MODEL]")->type_name("PATH");
    text(app_, "--model-name", engine.model_name, "Which model, where there are several");
    CLI::Option* database =
        text(app_, "--db", engine.database, "A DuckDB file, a .sql script, or a folder of CSV and Parquet files");
    database->type_name("PATH");
    text(app_, "--connections", engine.connections, "A connections file [STEELYARD_CONNECTIONS]")
        ->type_name("FILE")
        ->excludes(database);
    app_.add_flag("--trust-keys", engine.trust_keys, "Don't check that keys are unique");
    value(app_, "--format", join(format_names, ", "), [this](const std::string& name) {
      const auto* known = std::ranges::find(format_names, to_lower(name));
      if (known == format_names.end()) {
        throw CLI::ValidationError("--format must be one of " + join(format_names, ", "));
      }
      line_.format = static_cast<Format>(known - format_names.begin());
    });
    count(app_, "--execute-timeout-secs", "Cancel a query after this long (a server's default: 60)", 1,
          [&engine](std::int64_t seconds) { engine.execute_timeout = std::chrono::seconds(seconds); });
    app_.add_flag("--disable-execute", engine.disable_execute, "Never touch a warehouse");
    text(app_, "--api-keys", line_.serve.gate.keys_file, "The callers, with their keys and roles [STEELYARD_API_KEYS]")
        ->type_name("FILE");
    text(app_, "--as", line_.caller, "Ask as this caller of the keys file")->type_name("NAME");
    text(app_, "--audit-log", line_.audit_log, "Append a JSON line for each call")->type_name("FILE");
  }

  // They stand on the program itself, since server flags with no command mean `serve`.
  void add_serve_flags() {
    ServeFlags& serve = line_.serve;
    app_.option_defaults()->group("Server flags");
    app_.add_flag("--mcp-stdio", serve.mcp_stdio, "Speak MCP on standard input and output");
    list(app_, "--tools", serve.toolsets, "Toolsets, with commas between (metrics)");
    count(app_, "--max-response-chars", "The most that a tool may answer (32000)", mcp::min_response_chars,
          [&serve](std::int64_t chars) { serve.bounds.max_chars = chars; });
    count(app_, "--max-concurrent-executions", "How many queries may run at once (8)", 1,
          [this](std::int64_t most) { line_.engine.max_concurrent_executions = static_cast<int>(most); });
    app_.add_flag("--no-reload", serve.no_reload, "Don't read the model and the keys again when their files change");
    add_http_flags();
    app_.option_defaults()->group("OPTIONS");
  }

  void add_http_flags() {
    http::ListenerOptions& listener = line_.serve.listener;
    http::GateOptions& gate = line_.serve.gate;
    text(app_, "--host", listener.host, "The address to listen on (127.0.0.1)");
    count(app_, "--port", "The port to listen on (8081); 0 takes a free one", 0, [&listener](std::int64_t port) {
      if (port > UINT16_MAX) throw CLI::ValidationError("--port must be 65535 or less");
      listener.port = static_cast<int>(port);
    });
    value(app_, "--auth-token", "A key that every request needs [STEELYARD_SERVER_TOKEN]", [&gate](const auto& token) {
      // An unset shell variable must not open the server.
      if (trim(token).empty()) throw CLI::ValidationError("--auth-token is empty");
      gate.token = trim(token);
    });
    app_.add_flag("--allow-unauthenticated", line_.serve.allow_unauthenticated, "Listen beyond loopback with no key");
    list(app_, "--allowed-hosts", gate.allowed_hosts, "Names by which clients reach this server, or *");
    list(app_, "--allowed-origins", gate.allowed_origins, "Other sites whose pages may call, as https://NAME, or *");
    count(app_, "--rate-limit", "Requests a minute for each key (no limit)", 1,
          [&gate](std::int64_t requests) { gate.rate_limit = requests; });
    count(app_, "--threads", "Threads that read and compile (one for each core)", 1, [&listener](std::int64_t threads) {
      listener.threads = static_cast<int>(std::min<std::int64_t>(threads, 256));
    });
    count(app_, "--request-timeout-secs", "How long a request may take to arrive (30)", 1,
          [&listener](std::int64_t seconds) { listener.request_timeout = std::chrono::seconds(seconds); });
    count(app_, "--idle-timeout-secs", "How long an unused connection stays open (75)", 1,
          [&listener](std::int64_t seconds) { listener.idle_timeout = std::chrono::seconds(seconds); });
  }

  void add_mcp_commands() {
    CLI::App& mcp = *command(app_, "mcp", "Connect an agent: setup, doctor or stdio.")->require_subcommand(1);
    command(mcp, "stdio", "Serve the guided toolset on standard input and output.")->callback([this] {
      line_.serve.mcp_stdio = true;
      if (line_.serve.toolsets.empty()) line_.serve.toolsets = {"guided"};
    });
    CLI::App& doctor = *command(mcp, "doctor", "Connect as a client would, and say what is wrong.");
    doctor.callback([this] { line_.command = CommandLine::Command::McpDoctor; });
    CLI::App& setup = *command(mcp, "setup", "Add this server to a client's configuration.");
    setup.callback([this] { line_.command = CommandLine::Command::McpSetup; });

    ClientFlags& flags = line_.client;
    for (CLI::App* app : {&setup, &doctor}) {
      text(*app, "--client", flags.client, "claude-code, claude-desktop, codex, cursor, opencode or vscode")
          ->required(app == &setup);
      text(*app, "--config", flags.config, "The client's configuration, if not its usual one")->type_name("FILE");
      text(*app, "--name", flags.name, "What the client calls this server (steelyard)");
      CLI::Option* url = text(*app, "--url", flags.url, "A shared server's address");
      text(*app, "--token-env", flags.token_env, "The environment variable that holds its key")->needs(url);
    }
    value(setup, "--mcp", "metrics (the default), query, architect or both", [this](const std::string& choice) {
      std::vector<std::string>& toolsets = line_.serve.toolsets;
      toolsets.push_back(choice == "query" || choice == "both" ? "guided" : choice);
      if (choice == "both") toolsets.emplace_back("architect");
    });
    setup.add_flag("--rules", flags.rules, "Also add rules for the agent to AGENTS.md or CLAUDE.md");
    setup.add_flag("--install", flags.install, "Write the files, given --yes too; otherwise it only previews");
    setup.add_flag("--yes", flags.yes, "Confirm --install");
  }

  void add_operation(const Operation& operation) {
    const std::vector<std::string_view> words = split(operation.command, " ");
    CLI::App* parent = &app_;
    if (words.size() > 1) {
      parent = app_.get_subcommand_no_throw(std::string(words[0]));
      if (!parent) {
        parent = command(app_, words[0], "List metrics, dimensions, datasets or connections.")->require_subcommand(1);
      }
    }
    const bool is_query = operation.command == "query";
    const std::string_view summary = operation.description.substr(0, operation.description.find(". "));
    CLI::App& app =
        *command(*parent, words.back(), is_query ? "Write a query's SQL, or run it with --execute." : summary);
    app.callback([this, &operation] {
      line_.command = CommandLine::Command::Operation;
      line_.operation = explain_   ? operation_named("explain_query")
                        : execute_ ? operation_named("run_query")
                        : check_   ? operation_named("check_connections")
                                   : &operation;
    });
    if (operation.takes_query()) add_query_flags(app);
    if (is_query) {
      app.add_flag("--execute", execute_, "Run it, and print the rows")
          ->excludes(app.add_flag("--explain", explain_, "Say how it is answered"));
    }
    if (operation.name == "list_connections") app.add_flag("--check", check_, "Run a query on each");
    const std::vector<std::string_view> keys = split(query_keys, " ");
    for (const Parameter& parameter : operation.parameters) {
      if (!operation.takes_query() || !std::ranges::contains(keys, parameter.name)) {
        add_parameter(app, parameter, line_.arguments);
      }
    }
  }

  static void add_parameter(CLI::App& app, const Parameter& parameter, Json& arguments) {
    const bool is_required = parameter.use == Parameter::Use::Required;
    std::string flag = "--" + std::string(parameter.name);
    std::ranges::replace(flag, '_', '-');
    if (is_required || parameter.name == "terms") flag = fmt::format("{},{}", to_upper(parameter.name), flag);
    if (parameter.name == "where_sql") flag += ",--where";
    const auto set = [&arguments, key = parameter.name](Json given) { arguments.set(key, std::move(given)); };
    if (parameter.schema.contains("boolean")) {
      app.add_flag_callback(flag, [set] { set(true); }, std::string(parameter.description));
    } else if (parameter.schema.contains("integer")) {
      count(app, flag, parameter.description, 0, set);
    } else {
      value(app, flag, parameter.description, set)->required(is_required);
    }
  }

  void add_query_flags(CLI::App& app) {
    QueryFlags& query = line_.query;
    text(app, "--query", query.whole, "The whole query: JSON, @FILE, or - for standard input. Flags replace its keys");
    texts(app, "--metrics,--metric", query.metrics, "Metrics, with commas between");
    texts(app, "--group-by", query.group_by, "Fields, with commas between; FIELD:GRAIN for a time bucket");
    texts(app, "--where", query.where, "A condition on fields or metrics");
    texts(app, "--context-filter", query.context_filter, "A condition on fields, applied before any rank or share");
    texts(app, "--order,--order-by", query.order, "Columns; -NAME for descending");
    texts(app, "--via", query.via, "Relationships that settle an ambiguous path");
    texts(app, "--segments", query.segments, "Segments, with commas between");
    texts(app, "--param", query.params, "NAME=VALUE");
    const auto range_flag = [&](std::string_view flag, std::string_view key, std::string_view help) {
      value(app, flag, help, [&query, key](const std::string& given) { query.time_range.set(key, given); });
    };
    range_flag("--start-time", "start", "The first day that is included");
    range_flag("--end-time", "end", "The first day that is not");
    range_flag("--last", "last", "Whole periods before this one, as in '3 months'");
    range_flag("--this", "this", "The present period, as in month");
    range_flag("--time-dimension", "dimension", "The field that the range is on");
    for (const Parameter& parameter : operation_named("run_query")->parameters) {
      constexpr std::array plain_keys = {"limit", "allow_overlap", "fill", "totals", "timezone", "compare"};
      if (std::ranges::contains(plain_keys, parameter.name)) add_parameter(app, parameter, query.members);
    }
  }

  void complete() {
    EngineOptions& engine = line_.engine;
    if (engine.model.empty()) engine.model = from_environment("MODEL");
    if (engine.connections.empty()) engine.connections = from_environment("CONNECTIONS");
    http::GateOptions& gate = line_.serve.gate;
    if (gate.token.empty()) gate.token = trim(from_environment("SERVER_TOKEN"));
    if (gate.keys_file.empty()) gate.keys_file = from_environment("API_KEYS");
    if (line_.serve.toolsets.empty()) line_.serve.toolsets = {"metrics"};
    if (line_.command == CommandLine::Command::Serve && !engine.execute_timeout) {
      engine.execute_timeout = std::chrono::seconds(60);
    }
  }

  Error unknown_word(const std::string& word) const {
    const std::string written = word.substr(0, word.find('='));
    Suggestions suggestions(written);
    for (const CLI::App* app = &app_; app;
         app = app->get_subcommands().empty() ? nullptr : app->get_subcommands().front()) {
      for (const CLI::Option* option : app->get_options()) suggestions.offer(option->get_name());
      for (const CLI::App* below : app->get_subcommands({})) suggestions.offer(below->get_name());
    }
    return suggestions.attach_to(
        {"invalid_usage", fmt::format("'{}' is not expected here.", excerpt(written)), "See steelyard --help."});
  }

  // Every option goes through these few calls, since each kind that CLI11 is asked for is slow to compile.

  static CLI::App* command(CLI::App& parent, std::string_view name, std::string_view help) {
    return parent.add_subcommand(std::string(name), std::string(help));
  }

  static CLI::Option* value(CLI::App& app, std::string_view flag, std::string_view help,
                            const std::function<void(const std::string&)>& take) {
    const CLI::callback_t take_all = [take](const CLI::results_t& given) {
      std::ranges::for_each(given, take);
      return true;
    };
    return app.add_option(std::string(flag), take_all, std::string(help))->type_name("TEXT");
  }

  static CLI::Option* text(CLI::App& app, std::string_view flag, std::string& into, std::string_view help) {
    return value(app, flag, help, [&into](const std::string& given) { into = given; });
  }

  static void texts(CLI::App& app, std::string_view flag, std::vector<std::string>& into, std::string_view help) {
    value(app, flag, help, [&into](const std::string& given) { into.push_back(given); })->take_all();
  }

  static void list(CLI::App& app, std::string_view flag, std::vector<std::string>& into, std::string_view help) {
    value(app, flag, help, [&into](const std::string& given) {
      for (const std::string_view item : split(given, ",")) into.emplace_back(item);
    })->take_all();
  }

  static void count(CLI::App& app, std::string_view flag, std::string_view help, std::int64_t least,
                    const std::function<void(std::int64_t)>& take) {
    value(app, flag, help, [=, flag = std::string(flag)](const std::string& given) {
      const std::int64_t number = Json::number(given).integer().value_or(-1);
      if (number < least || number > INT32_MAX) {
        throw CLI::ValidationError(fmt::format("{} must be a whole number, {} or more", flag, least));
      }
      take(number);
    })->type_name("N");
  }

  CLI::App app_{"Steelyard answers questions about the metrics of an Apache Ossie model.", "steelyard"};
  CommandLine line_;
  bool execute_ = false;
  bool explain_ = false;
  bool check_ = false;
};

}  // namespace

std::optional<CommandLine> parse_command_line(int argc, char** argv) {
  return Parser().parse(argc, argv);
}

}  // namespace steelyard::cli
