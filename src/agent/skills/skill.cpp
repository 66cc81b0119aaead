#include "agent/skills/skill.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/arguments.h"
#include "base/ascii.h"
#include "base/document.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace steelyard::skills {
namespace {

constexpr std::size_t max_skill_file_bytes = std::size_t{1} << 20;
constexpr std::size_t max_label_bytes = 64;

Error bad_key(const Json& value, std::string message) {
  return Error("invalid_skill", std::move(message)).at_line(value.line());
}

/// The YAML, with its opening line so that line numbers hold, and the Markdown after it.
std::pair<std::string_view, std::string_view> parts_of(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  bool is_open = false;
  for (const auto piece : std::views::split(text, '\n')) {
    const std::string_view line(piece);
    const bool is_fence = line.starts_with("---") && trim(line) == "---";
    if (is_fence && std::exchange(is_open, true)) {
      return {{text.begin(), line.begin()}, trim({line.end(), text.end()})};
    }
    if (!is_open && !trim(line).empty()) break;
  }
  throw Error("invalid_skill", "It has no front matter.",
              "Start it with a line of ---, then `name:` and `description:`, then another line of ---.");
}

Json front_matter_in(std::string_view yaml) {
  try {
    std::vector<Json> documents = parse_yaml(yaml);
    return documents.empty() ? Json() : std::move(documents.front());
  } catch (Error& error) {
    error.hint = "Put quotes around a value that holds a colon or starts with *.";
    throw;
  }
}

/// Users write a key with hyphens or with underscores.
const Json& setting(const Json& front_matter, std::string_view key) {
  if (const Json* value = front_matter.find(key)) return *value;
  std::string with_hyphens(key);
  std::ranges::replace(with_hyphens, '_', '-');
  return front_matter[with_hyphens];
}

bool switch_of(const Json& front_matter, std::string_view key, bool fallback) {
  const Json& value = setting(front_matter, key);
  const std::string word = to_lower(value.text());
  if (value.is_null()) return fallback;
  if (word == "true" || word == "yes") return true;
  if (word == "false" || word == "no") return false;
  throw bad_key(value, fmt::format("`{}` takes true or false.", key));
}

/// A list, or one text with commas.
std::vector<std::string> texts_of(const Json& front_matter, std::string_view key) {
  const Json& value = setting(front_matter, key);
  std::vector<std::string> texts;
  if (value.is_string()) {
    for (const std::string_view text : split(value.text(), ",")) texts.emplace_back(text);
    return texts;
  }
  for (const Json& item : one_or_many(value)) {
    if (!item.is_scalar()) {
      throw bad_key(item, fmt::format("`{}` takes a list of texts. Put quotes around one with a colon.", key));
    }
    texts.push_back(item.text());
  }
  return texts;
}

/// `allowed-tools` also names tools of other agents, and may grant a whole shell. Neither means anything here.
void add_allowed_tools(std::string_view tools, std::vector<CommandRule>& commands) {
  constexpr std::string_view opening = "Bash(";
  for (std::size_t at = 0; (at = tools.find(opening, at)) != std::string_view::npos;) {
    const std::string_view rest = tools.substr(at += opening.size());
    const std::string_view entry = rest.substr(0, rest.find(')'));
    if (trim(entry) != "*") commands.push_back(CommandRule::of_allowed_tool(entry));
  }
}

void read_identity(Skill& skill) {
  const Json& keys = skill.front_matter;
  const auto label = [](const Json& value, std::string_view key) {
    if (is_plain_label(value.text())) return value.text();
    throw bad_key(value, fmt::format("It needs a `{}` of up to {} letters, digits, dots, hyphens and underscores.", key,
                                     max_label_bytes));
  };
  skill.name = label(keys["name"], "name");
  const Json& version = keys.find("version") ? keys["version"] : keys["metadata"]["version"];
  if (!version.is_null()) skill.version = label(version, "version");
  skill.description = join(split(keys["description"].text(), "\n"), " ");
  if (skill.description.empty()) {
    throw bad_key(keys["description"], "It needs a `description` that says when to use the skill.");
  }
  skill.tags = texts_of(keys, "tags");
  skill.is_for_model = !switch_of(keys, "disable_model_invocation", false);
  skill.is_for_user = switch_of(keys, "user_invocable", true);
  skill.nodes = texts_of(keys, "allowed_agents");
}

void read_powers(Skill& skill) {
  const Json& keys = skill.front_matter;
  for (const std::string& entry : texts_of(keys, "allowed_commands")) {
    skill.commands.push_back(CommandRule::of_allowed_command(entry));
  }
  add_allowed_tools(join(texts_of(keys, "allowed_tools"), ","), skill.commands);
  skill.needs_datasource = switch_of(keys, "datasource", false);
  skill.needs_network = switch_of(keys, "network", false);
  skill.needed_variables = texts_of(keys, "env");
  for (const std::string& name : skill.needed_variables) {
    if (name.empty() || !std::ranges::all_of(name, is_identifier_character)) {
      throw bad_key(keys["env"], "`env` takes the names of environment variables, with no values.");
    }
  }
}

}  // namespace

Skill Skill::parse(std::string_view text, std::string_view place) {
  try {
    if (!is_utf8(text)) throw Error("invalid_skill", "It is not UTF-8 text.", "Save it as UTF-8.");
    const auto [yaml, markdown] = parts_of(text);
    Skill skill{.instructions = std::string(markdown), .front_matter = front_matter_in(yaml)};
    read_identity(skill);
    read_powers(skill);
    return skill;
  } catch (const Error& error) {
    throw error.in_file(place, "invalid_skill");
  }
}

Skill Skill::read(const fs::path& folder) {
  const std::string path = folder / skill_file;
  Skill skill = parse(read_file(path, max_skill_file_bytes), path);
  skill.folder = folder;
  return skill;
}

std::vector<std::string> Skill::powers() const {
  std::vector<std::string> lines;
  if (commands.empty()) return lines;
  for (const CommandRule& command : commands) lines.push_back("run " + command.text());
  lines.emplace_back("read and write the workspace");
  std::ranges::copy(needs(), std::back_inserter(lines));
  return lines;
}

std::vector<std::string> Skill::needs() const {
  std::vector<std::string> lines;
  if (needs_datasource) lines.emplace_back("read the data source");
  if (needs_network) lines.emplace_back("use the network");
  for (const std::string& variable : needed_variables) lines.push_back("read the environment variable " + variable);
  return lines;
}

bool is_left_out(const fs::path& name) {
  return name.native().starts_with('.') || name == "__pycache__" || name == "node_modules" || name == "__MACOSX";
}

bool is_plain_label(std::string_view text) {
  return !text.empty() && text.size() <= max_label_bytes && is_alphanumeric(text.front()) &&
         std::ranges::all_of(text, [](char c) { return is_alphanumeric(c) || std::string_view("-_.+").contains(c); });
}

}  // namespace steelyard::skills
