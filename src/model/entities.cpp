// Defines what uses a metric as a value of one row: level-of-detail fields, and segments.
#include <fmt/format.h>

#include <unordered_set>

#include "base/text.h"
#include "model/metric_scope.h"
#include "sql/lexer.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

void define_level_field(Draft& draft, Field& field, const Json& lod) {
  check_keys(lod, "expr", "unsupported_metric");
  const Parsed parsed = draft.parse(required(lod, "expr"));
  MetricScope scope(draft, field, nullptr, 0);
  scope.dataset = field.dataset;
  scope.takes_levels = true;
  const Expr* level = scope.bind_value(parsed);
  const auto* fixed = level->refers_to(To::Derivation)
                          ? std::get_if<Coarser>(&draft.model.derivations[level->reference.index].kind)
                          : nullptr;
  if (!fixed || fixed->level != Coarser::Level::Fixed) {
    refuse_kind(lod["expr"], "A field's `lod`", "one call of fixed(metric, field...)");
  }
  for (const Expr* key : level->arguments.subspan(1)) scope.require_reach(field.dataset, *key);

  field.definition = parsed.text;
  if (field.type == Type::Unknown) field.type = level->type;
  field.expr = scope.derive({PerEntity{.takes_context_filter = true}},
                            {level->arguments.begin(), level->arguments.end()}, field.type);
}

/// Such fields are defined after the metrics, which may use them, so their cycles are found last.
bool reads(const Model& model, const Expr& expr, const Field& field, std::unordered_set<const Expr*>& seen) {
  return seen.insert(&expr).second && sql::any_of(expr, [&](const Expr& part) {
           if (part.refers_to(To::Metric)) {
             return reads(model, *model[MetricId{part.reference.index}].expr, field, seen);
           }
           if (!part.refers_to(To::Field)) return false;
           const Field& other = model[FieldId{part.reference.index}];
           return &other == &field || (!other.is_local && reads(model, *other.expr, field, seen));
         });
}

void define_segment(Draft& draft, Segment& segment, const Json& node) {
  check_keys(node, "name description ai_context dataset where", "invalid_extension");
  const Json& dataset = required(node, "dataset");
  segment.dataset = dataset_named(draft.model, dataset.text(), dataset.line());
  const Parsed parsed = draft.parse(required(node, "where"));
  segment.definition = parsed.text;

  MetricScope scope(draft, segment, nullptr, 0);
  scope.dataset = segment.dataset;
  scope.takes_fields = true;
  const Expr* written = sql::as_condition(scope.bind_value(parsed), parsed.text);
  if (written->has_window) sql::refuse_expression("A segment can't hold a window function.");
  const Expr* condition = draft.build.rewrite(written, [&](const Expr& part) -> const Expr* {
    if (part.refers_to(To::Field)) scope.require_reach(segment.dataset, part);
    if (!part.refers_to(To::Metric) && !part.refers_to(To::Measure)) return nullptr;
    sql::ExprList arguments = draft.key_references(segment.dataset);
    arguments.insert(arguments.begin(), &part);
    return scope.derive({PerEntity{}}, arguments, part.type);
  });
  segment.membership = draft.hidden_field(segment.dataset, segment.name, condition);
  draft.model[segment.membership].is_local = false;
}

}  // namespace

void define_entities(Draft& draft) {
  Model& model = draft.model;
  std::vector<Field*> levels;
  for (std::size_t i = 0; i < draft.fields.size(); ++i) {
    const Json& lod = draft.fields[i].settings["lod"];
    if (lod.is_null()) continue;
    draft.guard(model.fields[i], [&] { define_level_field(draft, model.fields[i], lod); });
    if (!model.fields[i].fault) levels.push_back(&model.fields[i]);
  }
  for (Field* field : levels) {
    if (std::unordered_set<const Expr*> seen; reads(model, *field->expr, *field, seen)) {
      draft.fail(*field, {"cycle", "Its metric depends on the field itself.", "Break the cycle."});
    }
  }
  for (std::size_t i = 0; i < draft.segments.size(); ++i) {
    draft.guard(model.segments[i], [&] { define_segment(draft, model.segments[i], *draft.segments[i].node); });
  }
}

}  // namespace steelyard
