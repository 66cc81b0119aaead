#include "model/model.h"

#include <fmt/format.h>

namespace steelyard {

FieldUse FieldUse::of(const sql::Reference& reference) {
  const bool has_role = reference.role != sql::Reference::no_role;
  return {FieldId{reference.index}, has_role ? std::optional(RelationshipId{reference.role}) : std::nullopt};
}

sql::Reference FieldUse::reference() const {
  return {sql::Reference::To::Field, std::to_underlying(field),
          role ? std::to_underlying(*role) : sql::Reference::no_role};
}

const Model& Model::for_dialect(std::string_view dialect) const {
  for (const auto& [variant_dialect, variant] : variants) {
    if (variant_dialect == dialect) return *variant;
  }
  return *this;
}

std::optional<FieldUse> Model::find_field(std::string_view qualifier, std::string_view field_name) const {
  const Model& model = *this;
  if (const DatasetId* dataset = find(datasets_by_name, qualifier)) {
    if (const FieldId* field = find(model[*dataset].fields_by_name, field_name)) return FieldUse{*field};
  } else if (const RelationshipId* role = find(relationships_by_name, qualifier)) {
    model[*role].require_usable();
    for (const DatasetId end : {model[*role].to, model[*role].from}) {
      if (const FieldId* field = find(model[end].fields_by_name, field_name)) return FieldUse{*field, *role};
    }
  }
  return std::nullopt;
}

std::string Model::name_of(const FieldUse& use) const {
  const Field& field = (*this)[use.field];
  return use.role ? fmt::format("{}.{}", (*this)[*use.role].name, field.name) : std::string(field.full_name);
}

bool ignores_duplicates(const sql::Expr& aggregate) {
  return aggregate.distinct || aggregate.is("MIN") || aggregate.is("MAX") || aggregate.is("APPROX_COUNT_DISTINCT");
}

}  // namespace steelyard
