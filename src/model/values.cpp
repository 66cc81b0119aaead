#include "model/values.h"

namespace steelyard {

void declare_values(Model& model, const Field& field, const Json& values) {
  if (values.items().empty() || !std::ranges::all_of(values.items(), &Json::is_scalar))
    throw Error("invalid_extension", "`values` must be a list of texts or numbers.").at_line(values.line());
  model.parameter_rules.push_back({.name = field.full_name, .type = field.type, .allowed = values});
}

const Json* declared_values(const Model& model, const Field& field) {
  const auto rule = std::ranges::find(model.parameter_rules, field.full_name, &ParameterRule::name);
  return rule == model.parameter_rules.end() ? nullptr : &rule->allowed;
}

}  // namespace steelyard
