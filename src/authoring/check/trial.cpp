#include "authoring/check/trial.h"

#include <fmt/format.h>

#include "engine/inquiry.h"
#include "model/inspection.h"

namespace steelyard::check {

Trial::Trial(std::shared_ptr<const Model> read, const Engine& engine, const CheckOptions& options, CheckReport& report)
    : engine(engine),
      options(options),
      warehouse(engine.warehouses().named(options.connection)),
      dialect(sql::dialect_named(warehouse.dialect())),
      snapshot{std::move(read)},
      model(snapshot.model->for_dialect(dialect.name)),
      report_(report) {
  Arena arena;
  run({.select = {.columns = {{sql::Builder(arena).integer(1), "one"}}}});
}

void Trial::begin(std::string_view step, std::string_view kind, std::size_t count) {
  if (options.on_step) options.on_step(step);
  if (!kind.empty() && count > 0) report_.checked.set(kind, report_.checked[kind].integer().value_or(0) + count);
}

void Trial::fail(const Element& element, const Error& error) {
  // The queries are ours, so what makes one invalid is a parameter that only a caller can give.
  if (error.code == "invalid_query") {
    warn(element, {"not_tried", "It can't be tried by itself. " + error.message, "Give it a test."});
    return;
  }
  // A dataset with a bad key can still be read.
  if (error.code != "key_not_unique") failed_.insert(&element);
  add_issue(Issue::Severity::Error, element, error);
}

void Trial::warn(const Element& element, const Error& warning) {
  add_issue(Issue::Severity::Warning, element, warning);
}

bool Trial::attempt(const Element& element, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    if (ends_the_run(error)) throw;
    fail(element, error);
    return false;
  }
}

bool Trial::reads_sound_parts(const sql::Expr& expr) const {
  using To = sql::Reference::To;
  return !sql::any_of(expr, [&](const sql::Expr& part) {
    if (part.refers_to(To::Measure)) return !is_sound(model[home_of(part)]);
    if (part.refers_to(To::Metric)) return !is_sound(model[MetricId{part.reference.index}]);
    if (!part.refers_to(To::Field)) return false;
    const Field& field = model[FieldId{part.reference.index}];
    return !is_sound(field) || !is_sound(model[field.dataset]);
  });
}

TextRows Trial::run(const sql::Statement& statement) const {
  return session().rows_of(sql::print(statement, dialect));
}

TextRows Trial::ask(const Json& query, std::int64_t max_rows) const {
  Compilation compilation(*snapshot.model, author, query, dialect);
  Session own = session();
  prepare(compilation, own, snapshot, true);
  compilation.cap(options.schema_only ? 0 : max_rows);
  return own.rows_of(compilation.sql(sql::Layout::OneLine));
}

void Trial::add_issue(Issue::Severity severity, const Element& element, const Error& error) {
  const std::string_view name = element.noun == "field" ? static_cast<const Field&>(element).full_name : element.name;
  report_.issues.push_back({severity, error.code, fmt::format("In {} '{}': {}", element.noun, name, error.message),
                            error.hint, std::string(element.file), element.line});
}

Probe::Probe(const Trial& trial, DatasetId dataset)
    : context{trial.model, trial.access, facts, question, build, notes, tables}, joins(context, dataset) {}

sql::Select Probe::select(const sql::ExprList& values) {
  sql::Select select = select_from(tables.rows_of(joins, 0));
  for (const sql::Expr* value : values) {
    select.columns.push_back({value, build.keep(fmt::format("value_{}", select.columns.size() + 1))});
  }
  return select;
}

}  // namespace steelyard::check
