// A semantic model, bound and immutable: every name in it has become an index.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/names.h"
#include "sql/expression.h"
#include "sql/source.h"

namespace steelyard {

enum class DatasetId : std::uint32_t {};
enum class FieldId : std::uint32_t {};
enum class RelationshipId : std::uint32_t {};
enum class MeasureId : std::uint32_t {};
enum class MetricId : std::uint32_t {};

using Texts = std::vector<std::string_view>;
using Key = std::vector<FieldId>;

struct AiContext {
  std::string_view instructions;
  Texts synonyms;
  Texts examples;
};

/// What everything that a model defines has in common.
struct Element {
  /// "metric", "field", ...
  std::string_view noun;
  std::string_view name;
  std::string_view description;
  AiContext ai;
  std::string_view file;
  int line = 0;
  /// The roles that may see it. With none, whoever may see all that it reads.
  Texts visible_to;
  /// Why it can't be used, if it is broken or has a meaning that we can't compute.
  std::shared_ptr<const Error> fault;

  void require_usable() const {
    if (fault) throw Error(*fault);
  }
};

/// Which of a dataset's rows a caller may see.
struct Policy {
  std::string_view name;
  /// Its parameters are the caller's attributes.
  const sql::Expr* rows = nullptr;
  Texts exempt_roles;
  /// Whether it also restricts the datasets that reach this one by up steps.
  bool propagates = true;
};

struct Dataset : Element {
  sql::Source source;
  /// The declared ones.
  std::vector<FieldId> fields;
  NameMap<FieldId> fields_by_name;
  /// The primary key comes first.
  std::vector<Key> keys;
  /// Rows outside these don't exist.
  sql::ExprList filters;
  std::vector<Policy> policies;
  /// The one that it declares, else its only one.
  std::optional<FieldId> time_field;
  /// The relationships from it and to it, but for those from itself to itself.
  std::vector<RelationshipId> up;
  std::vector<RelationshipId> down;
};

struct Field : Element {
  DatasetId dataset{};
  /// `dataset.field`.
  std::string_view full_name;
  std::string_view label;
  std::string_view definition;
  /// Over its dataset's columns, which have no qualifier, and other fields.
  const sql::Expr* expr = nullptr;
  Type type = Type::Unknown;
  std::optional<Grain> stored_grain;
  bool is_time = false;
  /// False for a physical column that the model reads but gives no field. A query can't name it.
  bool is_declared = true;
  /// Whether it reads its own dataset alone.
  bool is_local = true;
  /// Whether it calls a window function, itself or through another field.
  bool is_windowed = false;
  /// Whether its expression reads the column of its own name. To its siblings, that bare name is then the column.
  bool shadows_column = false;
};

/// Each row of `from` matches at most one row of `to`.
struct Relationship : Element {
  DatasetId from{};
  DatasetId to{};
  Key from_columns;
  Key to_columns;
  bool is_inner = false;
  bool is_default = false;
  bool is_one_to_one = false;
};

/// One aggregate call, over the rows of its home.
struct Measure {
  DatasetId home{};
  const sql::Expr* call = nullptr;
};

/// A scoped metric's name is `dataset.metric`.
struct Metric : Element {
  std::string_view definition;
  /// Over measures and other metrics. Inside a window function it may name fields, which a query must group by.
  const sql::Expr* expr = nullptr;
  std::optional<FieldId> time_field;
  /// Of its measures, and those of the metrics that it names.
  std::vector<DatasetId> homes;
};

/// A field, and perhaps the relationship that must be the last step to it.
struct FieldUse {
  FieldId field{};
  std::optional<RelationshipId> role;

  static FieldUse of(const sql::Reference& reference);
  sql::Reference reference() const;
  bool operator==(const FieldUse&) const = default;
};

class Model : public Element {
 public:
  std::vector<Dataset> datasets;
  /// Undeclared ones are added while others are in use, so they must not move.
  std::deque<Field> fields;
  std::vector<Relationship> relationships;
  std::vector<Measure> measures;
  std::vector<Metric> metrics;

  NameMap<DatasetId> datasets_by_name;
  NameMap<std::vector<FieldId>> fields_by_bare_name;
  NameMap<RelationshipId> relationships_by_name;
  NameMap<MetricId> metrics_by_name;
  /// Every name that some dataset's source mentions, or is known by.
  NameSet names_in_sources;
  /// Whether anything in it has a policy or is hidden from some role.
  bool is_governed = false;

  /// The same model read again for each dialect that has expressions of its own in it.
  std::vector<std::pair<std::string_view, std::unique_ptr<const Model>>> variants;
  /// Holds the texts and expressions of all of the above.
  Arena arena;

  const Model& for_dialect(std::string_view dialect) const;

  auto& operator[](this auto& self, DatasetId id) { return self.datasets[std::to_underlying(id)]; }
  auto& operator[](this auto& self, FieldId id) { return self.fields[std::to_underlying(id)]; }
  auto& operator[](this auto& self, RelationshipId id) { return self.relationships[std::to_underlying(id)]; }
  auto& operator[](this auto& self, MeasureId id) { return self.measures[std::to_underlying(id)]; }
  auto& operator[](this auto& self, MetricId id) { return self.metrics[std::to_underlying(id)]; }

  /// `qualifier` is a dataset or a relationship. Finds declared fields only.
  std::optional<FieldUse> find_field(std::string_view qualifier, std::string_view field_name) const;
  /// As a query would write it: `dataset.field` or `relationship.field`.
  std::string name_of(const FieldUse& use) const;
};

/// The ids of `count` elements, for a range-based loop.
template <class Id>
std::vector<Id> ids(std::size_t count) {
  std::vector<Id> all(count);
  for (std::uint32_t i = 0; i < count; ++i) all[i] = Id{i};
  return all;
}

/// Whether an aggregate gives the same for a row counted twice.
bool ignores_duplicates(const sql::Expr& aggregate);

}  // namespace steelyard
