#include "plan/context.h"

#include <fmt/format.h>

namespace steelyard {

Type Context::type_of(FieldId field) const {
  if (model[field].type != Type::Unknown) return model[field].type;
  const auto known = facts.types.find(field);
  return known == facts.types.end() ? Type::Unknown : known->second;
}

bool UniqueNames::is_taken(std::string_view name) const {
  return std::ranges::any_of(taken_, [&](std::string_view other) { return same_name(name, other); });
}

std::string_view UniqueNames::claim(std::string_view wanted, sql::Builder& build) {
  std::string_view name = wanted;
  for (std::size_t number = taken_.size() < 16 ? 2 : taken_.size(); is_taken(name); ++number) {
    name = build.keep(fmt::format("{}_{}", wanted, number));
  }
  taken_.reserve(8);
  return taken_.emplace_back(name);
}

}  // namespace steelyard
