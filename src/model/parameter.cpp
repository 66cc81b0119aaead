#include "model/parameter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/arguments.h"
#include "base/calendar.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/settings.h"
#include "sql/parser.h"

namespace steelyard {
namespace {

constexpr Choices<Type> type_names = {
    {"string", Type::String}, {"int", Type::Integer},     {"integer", Type::Integer},
    {"float", Type::Float},   {"number", Type::Float},    {"decimal", Type::Float},
    {"bool", Type::Boolean},  {"boolean", Type::Boolean}, {"date", Type::Date},
};

double value_of(const Json& number) {
  return std::strtod(number.text().c_str(), nullptr);
}

bool has_type(const Json& value, Type type) {
  switch (type) {
    case Type::Integer: return value.integer().has_value();
    case Type::Float: return value.is_number();
    case Type::Boolean: return value.is_boolean();
    case Type::Date: return value.is_string() && Moment::parse(value.text());
    default: return value.is_string();
  }
}

}  // namespace

ParameterRule ParameterRule::read(const Json& declaration, std::string_view name) {
  check_keys(declaration, "name type description default allowed min max multiple", "invalid_extension");
  const auto bound = [&](std::string_view key) -> std::optional<double> {
    if (declaration[key].is_null()) return std::nullopt;
    if (!declaration[key].is_number()) refuse_setting(declaration[key], key, "a number");
    return value_of(declaration[key]);
  };
  const ParameterRule rule{name,
                           choice(required(declaration, "type"), "type", type_names),
                           declaration["default"],
                           declaration["allowed"],
                           bound("min"),
                           bound("max"),
                           flag(declaration["multiple"], "multiple", false)};
  if (!rule.default_value.is_null()) rule.check(rule.default_value);
  return rule;
}

void ParameterRule::check(const Json& value) const {
  const std::string key = fmt::format("params.{}", name);
  if (value.is_array() && (!takes_list || value.items().empty() || value.items().size() > sql::max_list_length)) {
    refuse_argument(value, key, takes_list ? fmt::format("1 to {} values", sql::max_list_length) : "one value");
  }
  for (const Json& item : one_or_many(value)) {
    if (!has_type(item, type)) refuse_argument(item, key, fmt::format("of type {}", name_of(type)));
    if (min && value_of(item) < *min) refuse_argument(item, key, fmt::format("at least {}", *min));
    if (max && value_of(item) > *max) refuse_argument(item, key, fmt::format("at most {}", *max));
    const auto is_item = [&](const Json& other) {
      return item.is_number() ? value_of(item) == value_of(other) : item == other;
    };
    if (allowed.is_null() || std::ranges::any_of(one_or_many(allowed), is_item)) continue;
    Suggestions suggestions(item.text());
    for (const Json& other : one_or_many(allowed)) suggestions.offer(other.text());
    throw suggestions.attach_to({"invalid_query", fmt::format("`{}` must be one of {}, not {}.", key,
                                                              excerpt(allowed.dump(), 200), excerpt(item.dump()))});
  }
}

Json ParameterRule::to_json() const {
  Json json = Json::object({{"name", name}, {"type", name_of(type)}});
  if (!default_value.is_null()) json.set("default", default_value);
  if (min) json.set("min", Json::number(fmt::format("{}", *min)));
  if (max) json.set("max", Json::number(fmt::format("{}", *max)));
  return json.set_unless_blank("allowed", allowed).set_unless_blank("multiple", takes_list);
}

}  // namespace steelyard
