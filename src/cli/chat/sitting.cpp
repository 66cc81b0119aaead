#include "cli/chat/sitting.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "base/variables.h"
#include "cli/chat/commands.h"
#include "cli/chat/line_editor.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "engine/keyring.h"
#include "result/harmless.h"
#include "service/database/findings.h"

namespace steelyard::cli {
namespace {

using agent::Transcript;

constexpr std::string_view chat_help =
    "/tools   List the tools that the model has\n"
    "/skills  List the skills; /NAME and your words uses one\n"
    "/new     Begin a new conversation\n"
    "/exit    Leave; so does Ctrl-D\n"
    "Ctrl-C stops a turn. End a line with \\ to write another. Up and Ctrl-R find earlier messages.";

std::optional<Transcript> transcript_to_resume(const AgentFlags& flags) {
  if (!flags.resume.empty()) return Transcript::resume(flags.resume);
  if (!flags.continues) return std::nullopt;
  const std::vector<agent::SavedConversation> saved = agent::saved_conversations();
  if (saved.empty()) throw Error("unknown_conversation", "No conversation was begun in this folder.");
  return Transcript::resume(saved.front().id);
}

agent::Node node_for(const agent::Config& config, const AgentFlags& flags, const std::optional<Transcript>& resumed) {
  agent::Node node = config.node(flags.node.empty() && resumed ? resumed->node() : flags.node);
  if (!flags.model.empty()) node.model = flags.model;
  return node;
}

/// Where no other folder holds the team's knowledge, the workspace does.
EngineOptions searching(const std::string& workspace, EngineOptions options) {
  if (knowledge_paths(options).empty()) options.knowledge = {workspace};
  return options;
}

std::vector<std::string> secret_paths(const CommandLine& line, const Engine& engine, const Caller& caller) {
  std::vector<std::string> paths = {line.serve.gate.keys_file, line.audit_log};
  if (!is_under_policy(engine, caller)) return paths;
  // Else a file tool could read the hidden rows, or edit the policy away.
  paths.push_back(engine.options().model);
  for (const auto& warehouse : engine.warehouses().all()) paths.push_back(warehouse->local_path());
  return paths;
}

std::string_view first_word(std::string_view message) {
  return message.substr(0, message.find_first_of(" \n"));
}

/// A path, or SQL's comment, is no command.
bool is_chat_command(std::string_view message) {
  const std::string_view word = first_word(message);
  return word.starts_with('/') && word.find_first_of("/*", 1) == std::string_view::npos;
}

void tell(std::string_view line) {
  fmt::println(stderr, "{}", styled(harmless(line), Style::Faint, stderr));
}

}  // namespace

Sitting::Sitting(const CommandLine& line, const AgentFlags& flags, Screen& screen)
    : flags_(flags),
      screen_(screen),
      transcript_(transcript_to_resume(flags)),
      config_(flags.config),
      node_(node_for(config_, flags, transcript_)),
      options_(searching(node_.workspace, engine_options_with(config_, line))),
      model_files_(options_.model),
      engine_(options_),
      caller_(caller_named(line.caller, line.serve.gate.keys_file)),
      ledger_(line.audit_log),
      workspace_(config_, node_, options_, secret_paths(line, engine_, caller_)),
      agent_(config_, node_, workspace_, {engine_, caller_, ledger_}, screen) {
  begin_conversation(std::exchange(transcript_, {}));
}

void Sitting::begin_conversation(std::optional<Transcript> resumed) {
  transcript_ = resumed ? std::move(*resumed) : Transcript::begin(node_.name);
  std::vector<agent::Message> earlier = transcript_->take_messages();
  if (flags_.no_save) transcript_.reset();
  history_ = agent::History(std::move(earlier), [this](const agent::Message& message) { keep(message); });
  Json heading = Json::object({{"version", 1}, {"node", node_.name}, {"model", agent_.model().model}});
  screen_.on_start(heading.set_unless_blank("conversation", transcript_ ? transcript_->id() : ""));
}

/// A disk that is full or read-only costs the saving, and not the answer.
void Sitting::keep(const agent::Message& message) {
  try {
    if (transcript_) transcript_->append(message);
  } catch (const Error& error) {
    transcript_.reset();
    screen_.on_warning({"not_saved", error.message + " The rest of this conversation is not saved."});
  }
}

int Sitting::answer(std::string message) {
  QueryWatch watch(QueryWatch::Progress::Hidden);
  try {
    const std::string answer = agent_.answer(history_, std::move(message), watch.cancellation());
    screen_.on_answer(answer, agent_.effort());
    return 0;
  } catch (const Error& error) {
    screen_.on_failure(error);
    return exit_status_of(error.code);
  }
}

void Sitting::chat() {
  LineEditor editor(flags_.no_save ? "" : personal_state_folder() + "/history");
  greet();
  while (std::optional<std::string> message = editor.read()) {
    if (message->empty()) continue;
    reload_model();
    try {
      if (!is_chat_command(*message)) {
        answer(std::move(*message));
      } else if (!obey(*message)) {
        break;
      }
    } catch (const Error& error) {
      screen_.on_failure(error);
    }
  }
  if (transcript_ && transcript_->is_saved()) tell("To go on later: steelyard agent --resume " + transcript_->id());
}

void Sitting::reload_model() {
  // A change counts once two looks have found it.
  if (options_.model.empty() || !(model_files_.have_settled_anew() || model_files_.have_settled_anew())) return;
  try {
    engine_.replace(load_snapshot(options_));
  } catch (const Error& error) {
    screen_.on_warning({error.code, error.message + " The metrics stay as they were."});
  }
}

void Sitting::greet() const {
  tell(fmt::format("Steelyard {}, with {}, in {}. /help lists the commands.", version(), agent_.model().model,
                   workspace_.root().string()));
  if (engine_.warehouses().all().empty()) tell("There is no database: pass --db PATH or --connections FILE.");
  const auto last = std::ranges::find_last(history_.messages(), agent::Message::Role::User, &agent::Message::role);
  if (last.empty()) return;
  tell("You last asked: " + excerpt(last.front().text, 200));
  tell("The answer was: " + excerpt(last.back().text, 400));
}

bool Sitting::obey(std::string_view command) {
  if (command == "/exit" || command == "/quit") return false;
  if (command == "/help") {
    fmt::println(stderr, "{}", chat_help);
  } else if (command == "/tools") {
    show_tools();
  } else if (command == "/skills") {
    show_skills();
  } else if (command == "/new") {
    begin_conversation({});
    tell("This is a new conversation.");
  } else {
    use_skill(command);
  }
  return true;
}

void Sitting::use_skill(std::string_view command) {
  const std::string_view word = first_word(command);
  const std::vector<skills::Skill> skills = agent_.skills().for_user();
  const auto skill = std::ranges::find(skills, word.substr(1), &skills::Skill::name);
  if (skill == skills.end()) {
    throw Error("invalid_usage", fmt::format("{} is not a command or a skill.", excerpt(word)),
                "See /help and /skills.");
  }
  answer(
      fmt::format("Use the skill {}.{}\n\n{}", skill->name, command.substr(word.size()), agent_.skills().load(*skill)));
}

void Sitting::show_skills() {
  const std::vector<skills::Skill> skills = agent_.skills().for_user();
  if (skills.empty()) tell("There is no skill. `steelyard skill search` finds some.");
  for (const skills::Skill& skill : skills) {
    fmt::println(stderr, "{}  {}", styled('/' + skill.name, Style::Bold, stderr),
                 harmless(excerpt(skill.description, 200)));
  }
}

void Sitting::show_tools() {
  const QueryWatch watch(QueryWatch::Progress::Hidden);
  std::map<std::string, std::vector<std::string>> by_category;
  for (const agent::Tool& tool : agent_.gather_tools(watch.cancellation()).tools()) {
    by_category[tool.category].push_back(tool.name);
  }
  for (const auto& [category, names] : by_category) {
    fmt::println(stderr, "{}: {}", styled(harmless(category), Style::Bold, stderr), join(names, ", "));
  }
}

}  // namespace steelyard::cli
