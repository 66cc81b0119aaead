#include "model/settings.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace steelyard {

void refuse_kind(const Json& value, std::string_view subject, std::string_view wanted) {
  throw Error("invalid_value", fmt::format("{} must be {}, not {}.", subject, wanted, excerpt(value.dump(), 40)),
              fmt::format("Make it {}.", wanted))
      .at_line(value.line());
}

void refuse_setting(const Json& value, std::string_view key, std::string_view wanted) {
  refuse_kind(value, fmt::format("`{}`", key), wanted);
}

const Json& required(const Json& object, std::string_view key) {
  const Json& value = object[key];
  if (!value.is_boolean() && (value.is_blank() || (value.is_string() && trim(value.text()).empty()))) {
    throw Error("missing_key", fmt::format("`{}` is missing or empty.", key), fmt::format("Give it `{}`.", key))
        .at_line(object.line());
  }
  return value;
}

bool flag(const Json& value, std::string_view key, bool by_default) {
  if (value.is_null()) return by_default;
  // The last two pairs are YAML 1.1's, which people still type.
  for (const auto& [yes, no] : {std::pair("true", "false"), std::pair("yes", "no"), std::pair("on", "off")}) {
    if (same_name(value.text(), yes) || same_name(value.text(), no)) return same_name(value.text(), yes);
  }
  refuse_setting(value, key, "true or false");
}

}  // namespace steelyard
