// The values that a model declares for a field.
#pragma once

#include "model/model.h"

namespace steelyard {

/// Keeps them as a rule under the field's full name, which no parameter can have.
void declare_values(Model& model, const Field& field, const Json& values);
/// A list, or null where there are none.
const Json* declared_values(const Model& model, const Field& field);

}  // namespace steelyard
