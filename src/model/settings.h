// Reads the values of a model's document, and refuses one of the wrong kind at its line. Private to this stage.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "base/json.h"
#include "base/names.h"

namespace steelyard {

/// `subject` starts the sentence.
[[noreturn]] void refuse_kind(const Json& value, std::string_view subject, std::string_view wanted);
[[noreturn]] void refuse_setting(const Json& value, std::string_view key, std::string_view wanted);

/// Refuses a key that is absent or empty.
const Json& required(const Json& object, std::string_view key);
/// Refuses a value that is neither true, false nor absent.
bool flag(const Json& value, std::string_view key, bool by_default);

template <class Value>
using Choices = std::initializer_list<std::pair<std::string_view, Value>>;

/// The value that goes with the name that `written` is.
template <class Value>
Value choice(const Json& written, std::string_view key, Choices<Value> options) {
  for (const auto& [name, value] : options) {
    if (same_name(name, written.text())) return value;
  }
  std::string wanted;
  for (const auto& [name, value] : options) wanted.append(wanted.empty() ? "one of " : ", ").append(name);
  refuse_setting(written, key, wanted);
}

}  // namespace steelyard
