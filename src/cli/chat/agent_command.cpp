// `steelyard agent`.
#include <unistd.h>

#include <memory>

#include "base/arguments.h"
#include "base/files.h"
#include "base/text.h"
#include "base/variables.h"
#include "cli/chat/commands.h"
#include "cli/chat/sitting.h"
#include "cli/commands.h"
#include "cli/output.h"

namespace steelyard::cli {
namespace {

int list_conversations(Format format) {
  Json conversations = Json::array();
  for (const agent::SavedConversation& saved : agent::saved_conversations()) {
    conversations.push(Json::object({{"id", saved.id}, {"node", saved.node}, {"title", saved.title}}));
  }
  show_response(Json::object({{"conversations", conversations}}), "conversations", format);
  return 0;
}

int sit(const CommandLine& line, const AgentFlags& flags, Screen& screen) {
  Sitting sitting(line, flags, screen);
  if (flags.words.empty() && is_attended() && line.format == Format::Text) {
    sitting.chat();
    return 0;
  }
  const bool is_piped = flags.words.empty() && !isatty(STDIN_FILENO);
  const std::string prompt = is_piped ? read_file("/dev/stdin") : join(flags.words, " ");
  if (trim(prompt).empty()) {
    throw Error("invalid_usage", "There is no prompt.", "Give it after `agent`, or on standard input.");
  }
  return sitting.answer(std::string(trim(prompt)));
}

int run_agent(const CommandLine& line, const AgentFlags& flags) {
  if (flags.lists) return list_conversations(line.format);
  if (line.format == Format::Csv || line.format == Format::Parquet) {
    throw Error("invalid_usage", "The agent's --format is text, json or jsonl.");
  }
  const std::unique_ptr<Screen> screen = screen_for(line.format);
  try {
    return sit(line, flags, *screen);
  } catch (const Error& error) {
    screen->on_failure(error);
    return exit_status_of(error.code);
  }
}

}  // namespace

EngineOptions engine_options_with(const agent::Config& config, const CommandLine& line) {
  EngineOptions options = line.engine;
  if (const Json& model = config.settings()["semantic_model"]; options.model.empty() && !model.is_null()) {
    options.model = path_from(config.folder(), with_variables(model, "`semantic_model`").text());
  }
  if (options.database.empty() && options.connections.empty() && config.has_connections()) {
    options.connections = config.path();
  }
  options.fallback_connections = personal_connections();
  // A model may write a query that never ends, with nobody there to stop it.
  if (!options.execute_timeout) options.execute_timeout = std::chrono::minutes(5);
  const Json folders = with_variables(config.settings()["knowledge"], "`knowledge`");
  for (const Json& folder : one_or_many(folders)) {
    options.knowledge.push_back(path_from(config.folder(), folder.text()));
  }
  return options;
}

void declare_agent(Command app, CommandLine& line) {
  const auto flags = std::make_shared<AgentFlags>();
  Command agent = line.runs(app.command("agent", "Work on your data with a language model: a chat, or one prompt."),
                            [flags](const CommandLine& chosen) { return run_agent(chosen, *flags); });
  agent.texts("PROMPT", flags->words, "Answer this and exit. With none it chats, or reads standard input");
  agent.text("--config", flags->config, "The agent.yml, if not one in the usual places").shown_as("FILE");
  agent.text("--node", flags->node, "Which of its agentic_nodes (chat)").shown_as("NAME");
  agent.text("--llm", flags->model, "Which of its models, if not the node's").shown_as("NAME");
  const Flag resume = agent.text("--resume", flags->resume, "Go on with a saved conversation").shown_as("ID");
  agent.toggle("--continue", flags->continues, "Go on with this folder's latest one").excludes(resume);
  agent.toggle("--list", flags->lists, "List this folder's saved conversations");
  agent.toggle("--no-save", flags->no_save, "Save neither the conversation nor what you type");
}

}  // namespace steelyard::cli
