// A semantic model, bound and immutable: every name in it has become an index.
#pragma once

#include <array>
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
#include "base/zone.h"
#include "model/derivation.h"
#include "model/parameter.h"
#include "model/rewrite.h"
#include "sql/expression.h"
#include "sql/source.h"

namespace steelyard {

enum class DatasetId : std::uint32_t {};
enum class FieldId : std::uint32_t {};
enum class RelationshipId : std::uint32_t {};
enum class MetricId : std::uint32_t {};

using Texts = std::vector<std::string_view>;
using Key = std::vector<FieldId>;

struct AiContext {
  std::string_view instructions;
  Texts synonyms;
  Texts examples;
};

/// A note that comes back with any answer whose range overlaps its own. `end` is excluded.
struct Caveat {
  std::string_view note;
  std::optional<Moment> start;
  std::optional<Moment> end;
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
  std::vector<Caveat> caveats;
  /// Those that it declares, as positions in the model's list.
  std::vector<std::uint32_t> parameters;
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
  /// Those with a `visible_to`.
  std::vector<FieldId> restricted_fields;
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

/// How a date is stored as text or as a number.
struct Encoding {
  /// The field that gives the stored value.
  FieldId stored{};
  /// In the tokens of TO_CHAR.
  std::string_view format;
  bool is_number = false;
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
  /// Of a timestamp that does not carry its own.
  std::optional<Zone> stored_zone;
  std::optional<Encoding> encoding;
  /// All that it can hold, where the model lists them.
  Texts values;
  /// Fields of other facts that are the same dimension.
  std::vector<FieldId> twins;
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

/// A row of `to` matches only while the time `at` of the row of `from` lies in its interval. A NULL bound is open.
struct Validity {
  FieldId at{};
  FieldId start{};
  FieldId end{};
  bool includes_end = false;
};

/// Each row of `from` matches at most one row of `to`.
struct Relationship : Element {
  DatasetId from{};
  DatasetId to{};
  Key from_columns;
  Key to_columns;
  std::optional<Validity> validity;
  /// It only says that its columns are twins, and is never joined.
  bool is_many_to_many = false;
  bool is_inner = false;
  bool is_default = false;
  bool is_one_to_one = false;
  /// Whether the model says that every row of `from` has its match.
  bool has_integrity = false;
};

/// A scoped metric's name is `dataset.metric`.
struct Metric : Element {
  std::string_view definition;
  /// Over measures, derivations and other metrics. Inside a window function it may name fields, which a query must
  /// group by.
  const sql::Expr* expr = nullptr;
  std::optional<FieldId> time_field;
  /// The one grain of its time by which it has a meaning.
  std::optional<Period> only_by;
  /// Of its measures, and those of the metrics that it names.
  std::vector<DatasetId> homes;
  /// A base whose measures were copied into `expr`. Whoever may not see it may not see this.
  const sql::Expr* expanded_base = nullptr;
  /// What `expr` gives in the place of NULL.
  const sql::Expr* fill = nullptr;
  /// Whether it is, or uses, a rank or a share.
  bool is_relative = false;
};

/// A named set of one dataset's rows.
struct Segment : Element {
  DatasetId dataset{};
  std::string_view definition;
  /// True for the rows that are in it.
  FieldId membership{};
};

/// A query and what it must give, for `steelyard check`.
struct Test : Element {
  /// As docs/authoring.md describes it. Its keys have been checked.
  Json definition;
};

/// A table of the warehouse that holds some of a dataset's measures, aggregated by some fields.
struct Rollup : Element {
  /// How it is shown to be up to date before it is read.
  enum class Check : std::uint8_t { Contents, RowCount, None };
  struct Dimension {
    /// A reference to a field.
    const sql::Expr* source;
    std::optional<Period> period;
    std::string_view column;
  };
  struct Partial {
    /// An aggregate of the home's rows; see partials.h.
    const sql::Expr* call;
    std::string_view column;
  };

  sql::Source source;
  DatasetId home{};
  Check check = Check::Contents;
  std::vector<Dimension> dimensions;
  /// The first counts the rows.
  std::vector<Partial> partials;

  /// The one that holds the field's own values. These two give null where there is none.
  const Dimension* dimension_of(const sql::Expr& field) const;
  const Partial* partial_of(const sql::Expr& call) const;
};

struct Calendar {
  Zone zone;
  /// From Monday, and from January.
  int first_day = 0;
  std::optional<int> first_fiscal_month;
  /// From any date to its row in the calendar table, and that table's field for the start of each fiscal grain.
  Relationship table;
  std::array<std::optional<FieldId>, grain_names.size()> period_starts;

  std::optional<FieldId> start_in_table(Period period) const {
    return period.is_fiscal ? period_starts[std::to_underlying(period.grain)] : std::nullopt;
  }
  /// `period` with its delay, or its `bounds` if those are known. Refuses a fiscal one that the model does not define.
  Period draw(Period period, const PeriodBounds* bounds = nullptr) const;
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
  std::vector<Metric> metrics;
  std::vector<Segment> segments;
  std::vector<Test> tests;
  std::vector<Rollup> rollups;
  Rewrites skipped_rewrites;
  std::vector<Derivation> derivations;
  std::vector<ParameterRule> parameter_rules;
  Calendar calendar;

  NameMap<DatasetId> datasets_by_name;
  NameMap<std::vector<FieldId>> fields_by_bare_name;
  NameMap<RelationshipId> relationships_by_name;
  NameMap<MetricId> metrics_by_name;
  /// Every name that some dataset's source mentions, or is known by.
  NameSet names_in_sources;
  /// Every `visible_to` in it.
  std::vector<Texts> audiences;
  /// Whether anything in it has a policy or is hidden from some role.
  bool is_governed = false;
  bool has_inner_joins = false;

  /// The same model read again for each dialect that has expressions of its own in it.
  std::vector<std::pair<std::string_view, std::unique_ptr<const Model>>> variants;
  /// Holds the texts and expressions of all of the above.
  Arena arena;

  const Model& for_dialect(std::string_view dialect) const;

  auto& operator[](this auto& self, DatasetId id) { return self.datasets[std::to_underlying(id)]; }
  auto& operator[](this auto& self, FieldId id) { return self.fields[std::to_underlying(id)]; }
  auto& operator[](this auto& self, RelationshipId id) { return self.relationships[std::to_underlying(id)]; }
  auto& operator[](this auto& self, MetricId id) { return self.metrics[std::to_underlying(id)]; }

  /// `qualifier` is a dataset or a relationship. Finds declared fields only.
  std::optional<FieldUse> find_field(std::string_view qualifier, std::string_view field_name) const;
  /// As a query would write it: `dataset.field` or `relationship.field`.
  std::string name_of(const FieldUse& use) const;
};

/// Refuses with `unknown_dataset`; `line` is where a model names it.
DatasetId dataset_named(const Model& model, std::string_view name, int line = 0);
/// For a bare `name` that all of `fields` have.
[[noreturn]] void refuse_namesakes(const Model& model, std::string_view name, const std::vector<FieldId>& fields);

/// The ids of `count` elements, for a range-based loop.
template <class Id>
std::vector<Id> ids(std::size_t count) {
  std::vector<Id> all(count);
  for (std::uint32_t i = 0; i < count; ++i) all[i] = Id{i};
  return all;
}

template <class T>
void add_once(std::vector<T>& items, T item) {
  if (!std::ranges::contains(items, item)) items.push_back(std::move(item));
}

}  // namespace steelyard
