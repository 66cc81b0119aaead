// `steelyard completion`: the script for a shell, and the answers that the script asks for at each Tab.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <ranges>
#include <set>

#include "base/text.h"
#include "base/variables.h"
#include "cli/commands.h"
#include "result/harmless.h"

namespace steelyard::cli {
namespace {

/// Names with their descriptions. None leaves the shell to offer files.
using Offers = std::vector<std::pair<std::string, std::string>>;

/// The words before the cursor, read by the program's synopsis.
struct Typed {
  Typed(const Synopsis& program, std::span<const std::string> words) : commands{&program} {
    for (const std::string& word : words) {
      const auto below = std::ranges::find(commands.back()->commands, word, &Synopsis::name);
      const std::size_t equals = word.find('=');
      if (awaited) {
        values[std::exchange(awaited, nullptr)->names.front()] = word;
      } else if (below != commands.back()->commands.end()) {
        commands.push_back(&*below);
      } else if (const Synopsis::Option* option = option_named(word.substr(0, equals))) {
        if (equals != std::string::npos) values[option->names.front()] = word.substr(equals + 1);
        if (equals == std::string::npos && option->takes_value) awaited = option;
      }
    }
  }

  const Synopsis::Option* option_named(const std::string& name) const {
    for (const Synopsis* command : commands | std::views::reverse) {
      for (const Synopsis::Option& option : command->options) {
        if (std::ranges::contains(option.names, name)) return &option;
      }
    }
    return nullptr;
  }

  /// What a flag was given, else `otherwise`. The shell has not yet expanded a `~`.
  std::string value_of(const std::string& flag, const std::string& otherwise = {}) const {
    const auto found = values.find(flag);
    return found == values.end() ? otherwise : with_home(found->second);
  }

  std::vector<const Synopsis*> commands;
  std::map<std::string, std::string> values;
  /// The flag whose value comes next, if any.
  const Synopsis::Option* awaited = nullptr;
};

Offers plain_offers(const auto& names) {
  Offers offers;
  for (const auto& name : names) offers.emplace_back(name, "");
  return offers;
}

/// The `part` of what a listing operation answers, for the model that the words or the environment name.
Offers listed_offers(std::string_view operation, std::string_view part, const Typed& typed, const CommandLine& line) {
  const Engine engine({.model = typed.value_of("--model", line.engine.model),
                       .model_name = typed.value_of("--model-name"),
                       .connections = typed.value_of("--connections", line.engine.connections),
                       .disable_execute = true});
  const Reply reply = invoke(*operation_named(operation), {engine, Json(), Caller()});
  Offers offers;
  for (const Json& card : reply.body[part].items()) {
    offers.emplace_back(card["name"].text(), card["description"].text());
  }
  return offers;
}

Offers value_offers(std::string_view flag, const Typed& typed, const CommandLine& line) {
  if (has_word("--metrics --metric --order", flag)) return listed_offers("list_metrics", "metrics", typed, line);
  if (has_word("--group-by --time-dimension --dimensions --fields", flag)) {
    return listed_offers("list_dimensions", "dimensions", typed, line);
  }
  if (flag == "--segments") return listed_offers("list_metrics", "segments", typed, line);
  if (flag == "--dataset") return listed_offers("list_datasets", "datasets", typed, line);
  if (flag == "--connection") return listed_offers("list_connections", "connections", typed, line);
  if (flag == "--dialect") return plain_offers(sql::dialect_names());
  if (flag == "--format") return plain_offers(format_names);
  if (flag != "--tools") return {};
  std::set<std::string_view> toolsets;
  for (const Operation& operation : operations()) toolsets.insert(operation.toolset);
  toolsets.erase("");
  return plain_offers(toolsets);
}

Offers word_offers(std::string_view word, const Typed& typed, const CommandLine& line) {
  Offers offers;
  if (word.starts_with('-')) {
    for (const Synopsis* command : typed.commands) {
      for (const Synopsis::Option& option : command->options) offers.emplace_back(option.names.front(), option.help);
    }
    return offers;
  }
  const Synopsis& command = *typed.commands.back();
  if (has_word("describe attribute", command.name)) return value_offers("--metric", typed, line);
  for (const Synopsis& below : command.commands) offers.emplace_back(below.name, below.help);
  return offers;
}

/// Reads a line's words, one on each line of the input, and prints what the last of them may become.
void print_next_words(const Synopsis& program, const CommandLine& line) {
  std::vector<std::string> words;
  for (std::string word; std::getline(std::cin, word);) words.push_back(word);
  if (words.empty()) words.emplace_back();
  const std::string& word = words.back();
  const Typed typed(program, std::span(words).first(words.size() - 1));

  const Synopsis::Option* option = typed.awaited;
  if (!option && word.contains('=')) option = typed.option_named(word.substr(0, word.find('=')));
  // The flag itself and the earlier items of a list stay as they are.
  const std::string kept = option ? word.substr(0, word.find_last_of("=,") + 1) : "";
  Offers offers = option ? value_offers(option->names.front(), typed, line) : word_offers(word, typed, line);
  std::ranges::sort(offers);
  offers.erase(std::ranges::unique(offers, {}, &Offers::value_type::first).begin(), offers.end());
  for (const auto& [name, help] : offers) {
    if ((kept + name).starts_with(word) && harmless(name) == name) {
      fmt::println("{}{}\t{}", kept, name, harmless(excerpt(help)));
    }
  }
}

std::string_view script_for(std::string_view shell) {
  static const std::map<std::string_view, std::string_view> scripts = {
#include "completions.inc"
  };
  const auto found = scripts.find(fmt::format("steelyard.{}", shell));
  if (found == scripts.end()) refuse_usage("The shell must be bash, fish or zsh");
  return found->second;
}

}  // namespace

void declare_completion(Command program, CommandLine& line) {
  struct Flags {
    std::string shell;
    bool next = false;
  };
  const auto flags = std::make_shared<Flags>();
  Command command = program.command("completion", "Print the script that completes words in bash, fish or zsh.");
  command.text("SHELL", flags->shell, "bash, fish or zsh").required();
  command.toggle("--next", flags->next, "For the script: read words, and print what the last may become");
  // The synopsis is whole only once every command is declared, and is gone by the time that one runs.
  command.when_chosen([program, flags, &line] {
    line.run = [synopsis = program.synopsis(), flags](const CommandLine& chosen) {
      const std::string_view script = script_for(flags->shell);
      if (flags->next) {
        print_next_words(synopsis, chosen);
      } else {
        fmt::print("{}", script);
      }
      return 0;
    };
  });
}

}  // namespace steelyard::cli
