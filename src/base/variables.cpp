#include "base/variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/ascii.h"
#include "base/error.h"
#include "base/text.h"

namespace steelyard {
namespace {

bool is_variable_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, is_identifier_character);
}

std::string expanded(std::string_view text, std::string_view owner) {
  std::string out;
  for (;;) {
    const std::size_t start = text.find("${");
    const std::size_t end = text.find('}', start);
    if (end == std::string_view::npos) return out.append(text);
    const std::string_view reference = text.substr(start + 2, end - start - 2);
    const std::size_t fallback = reference.find(":-");
    const std::string variable(reference.substr(0, fallback));
    const char* value = std::getenv(variable.c_str());

    out += text.substr(0, start);
    if (!is_variable_name(variable)) {
      out += text.substr(start, end + 1 - start);
    } else if (fallback != std::string_view::npos && (!value || !*value)) {
      out += reference.substr(fallback + 2);
    } else if (value) {
      out += value;
    } else {
      throw Error("missing_env",
                  fmt::format("{} needs the environment variable {}, which is not set.", owner, variable),
                  "Set it where Steelyard is started. For an MCP server, that is the `env` of the client's entry.");
    }
    text.remove_prefix(end + 1);
  }
}

std::string personal_folder(const char* variable, const char* fallback) {
  const char* folder = std::getenv(variable);
  return path_from("", folder && *folder ? folder : fallback) + "/steelyard";
}

}  // namespace

Json with_variables(Json value, std::string_view owner) {
  if (value.is_string()) return expanded(value.text(), owner);
  for (Json& item : value.items()) item = with_variables(std::move(item), owner);
  for (Json::Member& member : value.members()) member.value = with_variables(std::move(member.value), owner);
  return value;
}

std::string with_home(std::string path) {
  if (const char* home = std::getenv("HOME"); home && (path == "~" || path.starts_with("~/"))) path.replace(0, 1, home);
  return path;
}

std::string path_from(const std::string& folder, std::string path) {
  return (std::filesystem::path(folder) / with_home(std::move(path))).lexically_normal();
}

std::string personal_config_folder() {
  return personal_folder("XDG_CONFIG_HOME", "~/.config");
}

std::string personal_state_folder() {
  return personal_folder("XDG_STATE_HOME", "~/.local/state");
}

}  // namespace steelyard
