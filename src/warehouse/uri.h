// The parts of a connection URI.
#pragma once

#include <string>
#include <string_view>

#include "base/json.h"

namespace steelyard {

/// What comes before `://`, in lower case and less any `+driver`; empty where there is none.
std::string uri_scheme(std::string_view uri);

/// `scheme://username:password@host:port/path?key=value` as an object with those keys, less the parts left out.
Json uri_settings(std::string_view uri);

std::string percent_encoded(std::string_view text);

}  // namespace steelyard
