#include "base/type.h"

#include <array>
#include <utility>

#include "base/names.h"

namespace steelyard {
namespace {

constexpr std::array<std::string_view, 11> names = {"",     "Boolean", "Integer",  "Decimal",    "Float", "String",
                                                    "Date", "Time",    "DateTime", "DateTimeTz", "Opaque"};

}  // namespace

std::string_view name_of(Type type) {
  return names[std::to_underlying(type)];
}

std::optional<Type> type_named(std::string_view name) {
  for (std::size_t i = 1; i < names.size(); ++i) {
    if (same_name(name, names[i])) return static_cast<Type>(i);
  }
  return std::nullopt;
}

}  // namespace steelyard
