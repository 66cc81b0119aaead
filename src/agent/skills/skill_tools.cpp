#include "agent/skills/skill_tools.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "agent/skills/sandbox.h"
#include "agent/skills/script.h"
#include "base/arguments.h"
#include "base/document.h"
#include "base/files.h"
#include "base/suggestions.h"
#include "base/text.h"

namespace steelyard::skills {
namespace {

using agent::Permission;

constexpr std::size_t max_description_bytes = 1024;
constexpr std::size_t max_listed_files = 60;
constexpr std::size_t max_reference_bytes = std::size_t{1} << 20;
/// A script does not pay for tokens.
constexpr Bounds script_bounds = {.default_rows = 10'000, .max_rows = 100'000};

std::vector<std::string> files_beside_instructions(const fs::path& folder) {
  std::vector<std::string> files;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder, ignored);
       entry != std::default_sentinel && files.size() < max_listed_files; entry.increment(ignored)) {
    const fs::path path = entry->path().lexically_relative(folder);
    if (is_left_out(path.filename())) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored) && path != skill_file) {
      files.push_back(path);
    }
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> databases_of(const Engine& engine) {
  std::vector<fs::path> paths;
  for (const auto& warehouse : engine.warehouses().all()) {
    if (std::string path = warehouse->local_path(); !path.empty()) paths.emplace_back(std::move(path));
  }
  return paths;
}

}  // namespace

SkillTools::SkillTools(const agent::Config& config, const agent::Node& node, const agent::Workspace& workspace,
                       const agent::Backend& backend)
    : config_(config), node_(node), workspace_(workspace), backend_(backend) {}

void SkillTools::look_again() {
  shelf_ = Shelf(config_.skill_folders());
}

Permission SkillTools::permission(const std::string& category, const Skill& skill) const {
  return node_.permissions.of(category, skill.name, category == "skills");
}

bool SkillTools::is_for_node(const Skill& skill) const {
  return agent::matches_any(node_.skills, skill.name) && permission("skills", skill) != Permission::Deny &&
         (skill.nodes.empty() || std::ranges::contains(skill.nodes, node_.name));
}

bool SkillTools::is_for_model(const Skill& skill) const {
  return is_for_node(skill) && (skill.is_for_model || loaded_.contains(skill.name));
}

bool SkillTools::may_run(const Skill& skill) const {
  return !skill.commands.empty() && permission("skill_bash", skill) != Permission::Deny;
}

const Skill& SkillTools::skill_in(const Json& arguments) const {
  const std::string_view name = text_argument(arguments["skill_name"], "skill_name");
  if (const Skill* skill = shelf_.find(name); skill && is_for_model(*skill)) return *skill;
  Suggestions known(name);
  for (const Skill& skill : shelf_.skills) {
    if (is_for_model(skill)) known.offer(skill.name);
  }
  throw known.attach_to({"unknown_skill", fmt::format("No skill is named '{}'.", excerpt(name))});
}

agent::Offer SkillTools::offer() {
  look_again();
  agent::Offer offer;
  for (const auto& [folder, error] : shelf_.broken) offer.warnings.push_back({error.code, error.message});
  bool has_commands = false;
  for (const Skill& skill : shelf_.skills) {
    if (!is_for_model(skill)) continue;
    offer.instructions += fmt::format("\n- {}: {}", skill.name, excerpt(skill.description, max_description_bytes));
    has_commands |= may_run(skill);
  }
  if (offer.instructions.empty()) return offer;
  offer.instructions.insert(
      0, "Skills are the team's ways of doing a task. Where one fits, call load_skill first, and follow it.");
  offer.tools.push_back(loading_tool());
  if (has_commands) offer.tools.push_back(running_tool());
  return offer;
}

std::vector<Skill> SkillTools::for_user() {
  look_again();
  std::vector<Skill> skills = shelf_.skills;
  std::erase_if(skills, [&](const Skill& skill) { return !skill.is_for_user || !is_for_node(skill); });
  return skills;
}

agent::Tool SkillTools::loading_tool() {
  return {
      .name = "load_skill",
      .category = "skills",
      .subject_per_call = true,
      .is_read_only = true,
      .description = "Read a skill's instructions, or one of its other files.",
      .schema = parse_json(R"({"type":"object","required":["skill_name"],"properties":{"skill_name":{"type":"string"},
                                   "file":{"type":"string","description":"Such as references/rules.md"}}})"),
      .describe =
          [this](const Json& arguments) {
            const Skill& skill = skill_in(arguments);
            return agent::Intent{skill.name, "Load the skill " + skill.name, {skill.description}};
          },
      .run =
          [this](const Json& arguments, const std::stop_token&) {
            const Skill& skill = skill_in(arguments);
            const std::string_view file = text_argument(arguments["file"], "file");
            return agent::ToolResult{file.empty() ? load(skill) : read_reference(skill, file)};
          }};
}

std::string SkillTools::load(const Skill& skill) {
  loaded_.insert(skill.name);
  std::string text = fmt::format("# Skill: {}\n\n{}\n", skill.name, skill.instructions);
  if (const std::vector<std::string> files = files_beside_instructions(skill.folder); !files.empty()) {
    text += fmt::format("\nIts files, which load_skill reads with `file`: {}\n", join(files, ", "));
  }
  if (!may_run(skill)) return text + "\nIt can run no command here.";
  return text +
         fmt::format(
             "\nskill_execute_command can run: {}\nA command runs with no shell, in the skill's folder, which it can't "
             "write. Name a file of the workspace as $SKILL_WORKSPACE/PATH.",
             join(skill.commands | std::views::transform(&CommandRule::text), "; "));
}

std::string SkillTools::read_reference(const Skill& skill, std::string_view file) const {
  const fs::path folder = resolved(skill.folder);
  const fs::path path = resolved(folder / file);
  std::error_code ignored;
  if (file.contains('\0') || !lies_in(path, folder) || !fs::is_regular_file(path, ignored) ||
      std::ranges::any_of(path.lexically_relative(folder), is_left_out) ||
      workspace_.guard_of(path) == agent::Guard::Secret) {
    throw Suggestions(file, files_beside_instructions(folder))
        .attach_to({"path_forbidden", fmt::format("'{}' is no file of the skill that may be read.", excerpt(file))});
  }
  std::string text = read_file(path, max_reference_bytes);
  if (!is_utf8(text)) throw Error("unreadable_file", fmt::format("'{}' is not text.", excerpt(file)));
  return text;
}

agent::Tool SkillTools::running_tool() {
  return {.name = "skill_execute_command",
          .category = "skill_bash",
          .subject_per_call = true,
          .description = "Run a command that a loaded skill declares, such as `python scripts/check.py orders`.",
          .schema = parse_json(R"({"type":"object","required":["skill_name","command"],
                                   "properties":{"skill_name":{"type":"string"},"command":{"type":"string"}}})"),
          .describe = [this](const Json& arguments) { return intent_to_run(arguments); },
          .run = [this](const Json& arguments, const std::stop_token& stop) { return run(arguments, stop); }};
}

const std::optional<std::string>& SkillTools::obstacle() {
  if (!std::exchange(has_tried_sandbox_, true)) obstacle_ = sandbox_obstacle();
  return obstacle_;
}

/// A link can't be covered by a mount, so a script could put a file of its own in the place of one.
std::optional<std::string> SkillTools::gap_in_sandbox() const {
  std::vector<fs::path> paths = databases_of(backend_.engine);
  if (std::ranges::any_of(paths, [&](const fs::path& path) { return lies_in(workspace_.root(), resolved(path)); })) {
    return "The workspace is the database's folder, so a script could add a table.";
  }
  std::ranges::copy(config_.skill_folders(), std::back_inserter(paths));
  paths.insert(paths.end(), {config_.path(), config_.servers_file(), backend_.engine.options().connections});
  for (const fs::path& path : paths) {
    std::error_code ignored;
    for (fs::path step = fs::absolute(path, ignored); step.has_relative_path(); step = step.parent_path()) {
      const fs::path holder = resolved(step.parent_path());
      const bool is_writable = lies_in(holder, workspace_.root()) && workspace_.guard_of(holder) == agent::Guard::None;
      if (is_writable && fs::is_symlink(step, ignored)) {
        return step.string() + " is a link, which a script could replace.";
      }
    }
  }
  return std::nullopt;
}

agent::Intent SkillTools::intent_to_run(const Json& arguments) {
  const Skill& skill = skill_in(arguments);
  const Script script(skill, text_argument(arguments["command"], "command"), workspace_.root());
  agent::Intent intent{skill.name, "Run a script of the skill " + skill.name, {command_text(script.words())}};
  if (const std::optional<std::string>& why = obstacle()) {
    intent.details.emplace_back("It may do all that you can: read and write any file, and use the network.");
    intent.always_ask_because = fmt::format("There is no sandbox: {}.", *why);
  } else {
    intent.details.push_back("In a sandbox, it may read and write " + workspace_.root().string());
    if (const std::optional<std::string> gap = gap_in_sandbox()) {
      intent.always_ask_because = *gap;
    } else if (permission("skills", skill) == Permission::Ask && !loaded_.contains(skill.name)) {
      intent.always_ask_because = "The skill itself must be confirmed, and has not been.";
    }
  }
  for (const std::string& need : skill.needs()) intent.details.push_back("It may " + need);
  return intent;
}

agent::ToolResult SkillTools::run(const Json& arguments, const std::stop_token& cancellation) {
  const Script script(skill_in(arguments), text_argument(arguments["command"], "command"), workspace_.root());
  const Engine& engine = backend_.engine;
  Surroundings surroundings{
      .workspace = workspace_,
      .databases = databases_of(engine),
      .may_read_databases = !engine.options().disable_execute && !is_under_policy(engine, backend_.caller) &&
                            node_.permissions.of("db_tools", "read_query", true) == Permission::Allow,
      .answer_for_data = [this](const Json& request, const auto& stop) { return answer_script(request, stop); },
      .has_sandbox = !obstacle()};
  for (const Skill& skill : shelf_.skills) surroundings.skill_folders.push_back(resolved(skill.folder));
  return script.run(surroundings, cancellation);
}

Json SkillTools::answer_script(const Json& request, const std::stop_token& cancellation) const {
  const std::string name(text_argument(request["tool"], "tool"));
  const Operation* operation = operation_named(name);
  const std::string category(operation ? agent::category_of(*operation) : "");
  if (category.empty()) {
    throw Error("unknown_tool", fmt::format("A script has no tool named '{}'.", excerpt(name)),
                "It has those of the metrics, analysis and database toolsets, such as read_query.");
  }
  if (node_.permissions.of(category, name, true) != Permission::Allow) {
    throw Error("forbidden",
                fmt::format("The permission rules don't allow {} without asking, and a script can't ask.", name));
  }
  const Json arguments = request["arguments"].is_null() ? Json::object() : request["arguments"];
  return agent::invoke_for_model(*operation, arguments, backend_, script_bounds, cancellation).body;
}

}  // namespace steelyard::skills
