// A value that a query may choose, within what the model allows.
#pragma once

#include <optional>
#include <string_view>

#include "base/json.h"
#include "base/type.h"

namespace steelyard {

struct ParameterRule {
  std::string_view name;
  Type type = Type::String;
  /// Null where the query must give one.
  Json default_value;
  /// Null where any is.
  Json allowed;
  std::optional<double> min;
  std::optional<double> max;
  bool takes_list = false;

  static ParameterRule read(const Json& declaration, std::string_view name);
  /// Refuses a value that breaks the rule with `invalid_query`.
  void check(const Json& value) const;
  Json to_json() const;
};

}  // namespace steelyard
