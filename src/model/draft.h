// A model while it is being read, and the passes that complete it. Private to this stage.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/arguments.h"
#include "model/inspection.h"
#include "model/issue.h"
#include "model/model.h"
#include "model/settings.h"
#include "sql/syntax.h"
#include "sql/vendors.h"

namespace steelyard {

struct ModelPart {
  std::string_view file;
  const Json* node;
};

/// What a document says of one element.
struct Declaration {
  /// Null for a relationship whose ends are unknown.
  const Json* node = nullptr;
  /// The members of its DATUS and STEELYARD extensions, in which a key has one meaning.
  Json settings;
};

/// An expression, in the dialect that was chosen from those on offer.
struct Parsed {
  const sql::Syntax* syntax = nullptr;
  sql::Vendor vendor;
  std::string_view text;
  int line = 0;
};

/// Thrown where something uses an element whose fault has been reported already.
struct InheritedFault {
  std::shared_ptr<const Error> fault;
};

class Draft {
 public:
  /// `dialect` is the one whose own expressions are preferred, if any.
  Draft(Model& model, std::vector<Issue>& issues, std::string_view dialect)
      : model(model), build(model.arena), dialect_(dialect), issues_(issues) {}

  /// Runs `step`. What that throws is reported and makes `element` unusable, and reading goes on.
  void guard(Element& element, auto&& step, const Parsed* within = nullptr) {
    try {
      step();
    } catch (const Error& error) {
      fail(element, error, within);
    } catch (const InheritedFault& inherited) {
      if (!element.fault) element.fault = inherited.fault;
    }
  }
  void fail(Element& element, const Error& error, const Parsed* within = nullptr);
  void warn(const Element& element, const Error& warning);

  /// `expression` is a string, {sql: ...} or {dialects: [...]}.
  Parsed parse(const Json& expression);
  /// The field that reads the physical column `name`; one that no query can name, made on first use.
  FieldId column(DatasetId dataset, sql::Identifier name);
  /// A field that no query can name.
  FieldId hidden_field(DatasetId dataset, std::string_view name, const sql::Expr* expr);
  /// A reference to a field that has been defined.
  const sql::Expr* reference(FieldUse use);
  /// To each field of the dataset's first key. Refuses a dataset with none.
  sql::ExprList key_references(DatasetId dataset);
  /// Refuses a name that `owner` does not declare.
  const sql::Expr* parameter(const Element& owner, std::string_view name);

  /// These copy into the model, and refuse a value of another kind. `key` names it in the message.
  std::string_view text(const Json& value, std::string_view key);
  Texts texts(const Json& value, std::string_view key);
  /// Null for null.
  const sql::Expr* number(const Json& value, std::string_view key);

  Model& model;
  sql::Builder build;
  /// Of the model itself, one for each file.
  std::vector<Declaration> parts;
  /// In the order of the model's own lists.
  std::vector<Declaration> datasets;
  std::vector<Declaration> fields;
  std::vector<Declaration> relationships;
  std::vector<Declaration> metrics;
  std::vector<Declaration> segments;
  std::vector<Declaration> rollups;
  /// The dataset that each metric is scoped to.
  std::vector<std::optional<DatasetId>> metric_scopes;
  /// Dialects that have an entry of their own which was not the one chosen.
  NameSet dialects_passed_over;

 private:
  std::string_view dialect_;
  std::vector<Issue>& issues_;
  std::vector<NameMap<FieldId>> columns_;
};

// The passes, in order.
void declare(Draft& draft, std::span<const ModelPart> parts);
void define_fields(Draft& draft);
void define_datasets(Draft& draft);
void define_relationships(Draft& draft);
void define_calendar(Draft& draft);
void define_metrics(Draft& draft);
void define_entities(Draft& draft);
void define_tests(Draft& draft, std::span<const ModelPart> parts);
void define_rollups(Draft& draft);

/// A condition on the rows of `dataset`, whose names are read as in a field. The fields must have been defined.
const sql::Expr* bind_row_condition(Draft& draft, DatasetId dataset, const Parsed& condition, bool takes_parameters);

/// The dataset's field of that name, else its physical column. Refuses a field that reads other rows.
FieldId field_or_column(Draft& draft, DatasetId dataset, const Json& name, std::string_view key);

// Settings about time.
Zone zone_of(const Json& name);
Period period_of(const Model& model, const Json& name, std::string_view key);
/// Nothing where it is absent, or finer than any grain.
std::optional<Grain> stored_grain(const Json& granularity);

}  // namespace steelyard
