// What configuration files take from the environment: ${NAME}, and the person's own folders.
#pragma once

#include <string>
#include <string_view>

#include "base/json.h"

namespace steelyard {

/// `value` with `${NAME}` and `${NAME:-fallback}` read, in all of its strings. A variable that is not set is refused as
/// `missing_env`, in a sentence that starts with `owner`, such as "The connection 'prod'".
Json with_variables(Json value, std::string_view owner);

/// `path` with a leading `~` as the home folder, if HOME is set.
std::string with_home(std::string path);
/// The same, and from `folder` if it is relative.
std::string path_from(const std::string& folder, std::string path);

/// ~/.config/steelyard, or its place under XDG_CONFIG_HOME.
std::string personal_config_folder();
/// ~/.local/state/steelyard, or its place under XDG_STATE_HOME.
std::string personal_state_folder();

}  // namespace steelyard
