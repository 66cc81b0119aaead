#include "authoring/init/connections_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "authoring/words.h"
#include "authoring/yaml_writer.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/variables.h"
#include "warehouse/uri.h"

namespace steelyard::init {
namespace {

namespace fs = std::filesystem;

/// A fallback, as in ${NAME:-text}, is written out too.
bool is_written_out(const std::string& text) {
  const bool is_variable = text.starts_with("${") && text.find('}') == text.size() - 1 && !text.contains(":-");
  return !text.empty() && !is_variable;
}

bool holds_secret(const Json::Member& setting) {
  const std::string& text = setting.value.text();
  if (!uri_scheme(text).empty() && std::ranges::any_of(uri_settings(text).members(), holds_secret)) return true;
  // A driver's own options may have any name, and a whole connection string for a value.
  const bool is_named = names_secret(setting.key);
  return (is_named && is_written_out(text)) ||
         (uri_scheme(text).empty() && (to_lower(text).contains("password=") || to_lower(text).contains("pwd=") ||
                                       (setting.key == "uri" && text.contains('@'))));
}

void hide_secrets(Json& settings, const std::string& connection, std::vector<Warning>& warnings) {
  for (Json& item : settings.items()) hide_secrets(item, connection, warnings);
  for (Json::Member& setting : settings.members()) {
    hide_secrets(setting.value, connection, warnings);
    if (!holds_secret(setting)) continue;
    std::string variable = to_upper(join(words_in(fmt::format("{} {}", connection, setting.key)), "_"));
    std::erase_if(variable, std::not_fn(is_ascii));
    if (is_digit(variable[0])) variable.insert(0, "DB_");
    setting.value = fmt::format("${{{}}}", variable);
    warnings.push_back(
        {"secret_not_copied", fmt::format("connections.yaml reads `{}` from the environment. Set {} before you use it.",
                                          setting.key, variable)});
  }
}

/// A path that leaves the folder far behind is clearer as it stands.
std::string seen_from(const fs::path& folder, const std::string& path) {
  const std::string relative = fs::proximate(fs::absolute(path), fs::absolute(folder));
  return relative.starts_with("../../../") ? fs::weakly_canonical(path).string()
         : relative.starts_with('.')       ? relative
                                           : "./" + relative;
}

}  // namespace

ConnectionsFile connections_file_for(const Warehouse& warehouse, const fs::path& folder) {
  const WrittenProfile& written = warehouse.profile();
  const std::string name = written.is_literal ? "local" : written.name;
  Json settings = Json::object({{"type", warehouse.type()}});
  for (const auto& [key, value, line] : written.settings.members()) {
    const bool is_path = has_word("credentials_path private_key_file sslcert sslkey sslrootcert", key) ||
                         (key == "driver" && value.text().contains('/'));
    const bool moves = is_path && !value.text().empty() && !std::string_view("/~$").contains(value.text()[0]);
    // With the keys of a group of files, the profile would stand for the first of them.
    if (!has_word("default dbs path_pattern", key)) {
      settings.set(key, moves ? Json(seen_from(folder, path_from(written.folder, value.text()))) : value);
    }
  }
  // `sslkey` names a file, which is no secret.
  const Json key_file = settings["sslkey"];
  settings.erase("sslkey");
  const std::string path = settings["uri"].text().starts_with("${") ? "" : warehouse.local_path();
  if (!path.empty()) settings.set("uri", {}).erase("path");
  ConnectionsFile file;
  hide_secrets(settings, name, file.warnings);
  if (!path.empty()) settings.set("uri", seen_from(folder, path));
  settings.set_unless_blank("sslkey", key_file);
  file.text = "datasources:\n" + yaml_block(Json::object({{name, std::move(settings)}}), 2);
  return file;
}

}  // namespace steelyard::init
