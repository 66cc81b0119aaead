#include "cli/flags.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "base/json.h"
#include "base/suggestions.h"
#include "base/text.h"

namespace steelyard::cli {
namespace {

constexpr const char* see_help = "See steelyard --help.";

/// The program, and then each command that the line names.
std::vector<const CLI::App*> chosen_commands(const CLI::App& program) {
  std::vector<const CLI::App*> chosen = {&program};
  while (!chosen.back()->get_subcommands().empty()) chosen.push_back(chosen.back()->get_subcommands().front());
  return chosen;
}

Error unknown_word(const CLI::App& program, const std::string& word) {
  const std::string written = word.substr(0, word.find('='));
  Suggestions suggestions(written);
  for (const CLI::App* app : chosen_commands(program)) {
    for (const CLI::Option* option : app->get_options()) suggestions.offer(option->get_name());
    for (const CLI::App* below : app->get_subcommands({})) suggestions.offer(below->get_name());
  }
  return suggestions.attach_to(
      {"invalid_usage", fmt::format("'{}' is not expected here.", excerpt(written)), see_help});
}

}  // namespace

Flag Flag::shown_as(std::string_view value_name) {
  return Flag(option_->type_name(std::string(value_name)));
}

Flag Flag::required(bool is_required) {
  return Flag(option_->required(is_required));
}

Flag Flag::excludes(Flag other) {
  return Flag(option_->excludes(other.option_));
}

Flag Flag::needs(Flag other) {
  return Flag(option_->needs(other.option_));
}

Command Command::command(std::string_view name, std::string_view help) {
  return Command(app_->add_subcommand(std::string(name), std::string(help))->require_subcommand(0, 1));
}

Command Command::group(std::string_view name, std::string_view help) {
  CLI::App* known = app_->get_subcommand_no_throw(std::string(name));
  return Command(known ? known : command(name, help).app_->require_subcommand(1));
}

Command Command::when_chosen(std::function<void()> choose) {
  return Command(app_->callback(std::move(choose)));
}

void Command::heading(std::string_view title) {
  app_->option_defaults()->group(std::string(title));
}

Synopsis Command::synopsis() const {
  Synopsis synopsis = {app_->get_name(), app_->get_description()};
  for (const CLI::Option* option : app_->get_options()) {
    std::vector<std::string> names = option->get_lnames();
    for (std::string& name : names) name.insert(0, "--");
    if (!names.empty()) synopsis.options.push_back({names, option->get_description(), option->get_expected_min() > 0});
  }
  for (CLI::App* below : app_->get_subcommands({})) synopsis.commands.push_back(Command(below).synopsis());
  return synopsis;
}

Flag Command::toggle(std::string_view flag, bool& into, std::string_view help) {
  return toggle(flag, help, [&into] { into = true; });
}

Flag Command::toggle(std::string_view flag, std::string_view help, std::function<void()> take) {
  return Flag(app_->add_flag_callback(std::string(flag), std::move(take), std::string(help)));
}

namespace {

CLI::Option* add_value(CLI::App& app, std::string_view flag, std::string_view help,
                       std::function<void(const std::string&)> take) {
  const CLI::callback_t take_each = [take = std::move(take)](const CLI::results_t& given) {
    std::ranges::for_each(given, take);
    return true;
  };
  return app.add_option(std::string(flag), take_each, std::string(help))->type_name("TEXT");
}

Flag repeatable(CLI::Option* option) {
  if (option->get_positional()) option->expected(1, -1)->allow_extra_args();
  return Flag(option->take_all());
}

}  // namespace

Flag Command::value(std::string_view flag, std::string_view help, std::function<void(const std::string&)> take) {
  return Flag(add_value(*app_, flag, help, std::move(take)));
}

Flag Command::text(std::string_view flag, std::string& into, std::string_view help) {
  return value(flag, help, [&into](const std::string& given) { into = given; });
}

Flag Command::texts(std::string_view flag, std::vector<std::string>& into, std::string_view help) {
  return repeatable(add_value(*app_, flag, help, [&into](const std::string& given) { into.push_back(given); }));
}

Flag Command::list(std::string_view flag, std::vector<std::string>& into, std::string_view help) {
  return repeatable(add_value(*app_, flag, help, [&into](const std::string& given) {
    for (const std::string_view item : split(given, ",")) into.emplace_back(item);
  }));
}

Flag Command::count(std::string_view flag, std::string_view help, std::int64_t least,
                    std::function<void(std::int64_t)> take) {
  const auto take_number = [least, take = std::move(take), flag = std::string(flag)](const std::string& given) {
    const std::int64_t number = Json::number(given).integer().value_or(-1);
    if (number < least || number > INT32_MAX) {
      refuse_usage(fmt::format("{} must be a whole number from {} to {}", flag, least, INT32_MAX));
    }
    take(number);
  };
  return value(flag, help, take_number).shown_as("N");
}

void refuse_usage(std::string_view why) {
  throw Error("invalid_usage", fmt::format("{}.", why), see_help);
}

bool read_words(int argc, char** argv, const Program& program, const std::function<void(Command)>& declare) {
  CLI::App app{std::string(program.summary), std::string(program.name)};
  app.set_version_flag("--version", fmt::format("{} {}", program.name, program.version));
  app.fallthrough()->require_subcommand(0, 1);
  declare(Command(&app));
  try {
    if (argc < 2 && program.needs_words) throw CLI::CallForHelp();
    app.parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    if (const auto extras = app.remaining(true); !extras.empty()) throw unknown_word(app, extras[0]);
    if (const CLI::App* last = chosen_commands(app).back(); last->get_require_subcommand_min() > 0) {
      throw Error(
          "invalid_usage",
          fmt::format("`{0}` needs to know what to {1}.", last->get_name(), last->get_name() == "list" ? "list" : "do"),
          last->get_description());
    }
    refuse_usage(error.what());
  }
}

}  // namespace steelyard::cli
