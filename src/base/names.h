// Names match without regard to letter case, in any script.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace steelyard {

/// The form in which equal names are equal byte for byte: case-folded and composed.
std::string fold(std::string_view name);

bool same_name(std::string_view a, std::string_view b);

struct NameHash {
  std::size_t operator()(std::string_view name) const;
};

struct NameEqual {
  bool operator()(std::string_view a, std::string_view b) const { return same_name(a, b); }
};

/// These do not own their names.
template <class Value>
using NameMap = std::unordered_map<std::string_view, Value, NameHash, NameEqual>;

using NameSet = std::unordered_set<std::string_view, NameHash, NameEqual>;

/// The value of `name`, or null.
template <class Value>
const Value* find(const NameMap<Value>& map, std::string_view name) {
  const auto found = map.find(name);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace steelyard
