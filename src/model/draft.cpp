#include "model/draft.h"

#include <fmt/format.h>

#include <array>

#include "base/suggestions.h"
#include "base/text.h"
#include "sql/parser.h"

namespace steelyard {
namespace {

/// Faults that a query reports under their own code. Any other is `invalid_model`.
constexpr std::array<std::string_view, 4> query_codes = {"unsupported_metric", "count_star_needs_dataset",
                                                         "ambiguous_join_path", "no_join_path"};

/// Finding each fault's candidates takes time, and nobody reads this many.
constexpr std::ptrdiff_t max_errors = 1'000;

/// For a fault whose finder knew of no better fix.
std::string fix_for(const Error& error) {
  if (error.code == "unknown_key") return "Remove it, or move it into `custom_extensions`.";
  if (!error.candidates.empty()) return fmt::format("Use one of: {}.", join(error.candidates, "; "));
  if (error.code.starts_with("unknown_")) return "Define it, or correct the name.";
  if (error.code == "no_join_path") return "Add the relationship, or read only datasets that are up from this one.";
  if (error.code == "unsupported_metric") return "Define it another way. Until then, queries that use it are refused.";
  if (error.code == "invalid_expression") return "Correct the expression: docs/expressions.md has the language.";
  return "Correct it: docs/models.md has the format.";
}

Issue issue_of(const Element& element, const Error& error, const Parsed* within, Issue::Severity severity) {
  std::string message =
      fmt::format("In {}{}", element.noun, element.name.empty() ? "" : " '" + excerpt(element.name) + "'");
  if (within && !within->text.empty()) message += fmt::format(", `{}`", excerpt(within->text));
  std::string hint = error.hint.empty() ? fix_for(error) : error.hint;
  const int line = error.line != 0 ? error.line : within && within->line != 0 ? within->line : element.line;
  return {severity, error.code, message + ": " + error.message, std::move(hint), std::string(element.file), line};
}

struct Entry {
  /// Empty for the expression language itself.
  std::string_view dialect;
  const Json* text;
  /// Lower is better.
  int rank;
};

std::vector<Entry> entries_of(const Json& expression, std::string_view preferred) {
  if (expression.is_scalar()) return {{"", &expression, 1}};
  std::vector<Entry> entries;
  if (const Json* sql = expression.find("sql")) entries.push_back({"", sql, 1});
  for (const Json& entry : one_or_many(expression["dialects"])) {
    const std::string_view name = entry["dialect"].text();
    const Json* text = entry.find("expression");
    if (!text) refuse_kind(entry, "An entry of `dialects`", "an object with `dialect` and `expression`");
    if (same_name(name, "OSSIE_SQL_2026")) {
      entries.push_back({"", text, 2});
    } else if (name.empty() || same_name(name, "ANSI_SQL")) {
      entries.push_back({"", text, 3});
    } else {
      const std::string_view dialect = sql::vendor_named(name).dialect;
      entries.push_back({dialect, text, dialect == preferred ? 0 : 4});
    }
  }
  if (entries.empty()) refuse_setting(expression, "expression", "a string, or an object with `sql` or `dialects`");
  if (entries.size() > 1) std::ranges::stable_sort(entries, {}, &Entry::rank);
  return entries;
}

}  // namespace

void Draft::fail(Element& element, const Error& error, const Parsed* within) {
  const bool is_well_formed = error.code == "unsupported_metric";
  if (!is_well_formed && std::ranges::count_if(issues_, &Issue::is_error) >= max_errors) {
    throw Error("too_large", fmt::format("Reading stopped after {} errors.", max_errors), "Mend those first.");
  }
  const Issue& issue = issues_.emplace_back(
      issue_of(element, error, within, is_well_formed ? Issue::Severity::Warning : Issue::Severity::Error));
  if (element.fault) return;
  element.fault = std::make_shared<Error>(std::ranges::contains(query_codes, error.code) ? error.code : "invalid_model",
                                          fmt::format("{} ({})", issue.message, issue.place()), issue.hint);
}

void Draft::warn(const Element& element, const Error& warning) {
  issues_.push_back(issue_of(element, warning, nullptr, Issue::Severity::Warning));
}

Parsed Draft::parse(const Json& expression) {
  const std::vector<Entry> entries = entries_of(expression, dialect_);
  for (const Entry& entry : std::span(entries).subspan(1)) dialects_passed_over.insert(entry.dialect);
  std::string unreadable;
  for (const Entry& entry : entries) {
    Parsed parsed{.text = text(*entry.text, "expression"), .line = entry.text->line()};
    if (!entry.dialect.empty()) parsed.vendor = sql::vendor_named(build.keep(entry.dialect));
    try {
      if (!sql::is_sql(entry.dialect)) throw Error("", "That is not SQL.");
      parsed.syntax = &sql::parse(parsed.text, model.arena, parsed.vendor);
      return parsed;
    } catch (const Error& error) {
      const std::string fault = fmt::format("`{}` can't be read. {}", excerpt(parsed.text), error.message);
      if (entry.dialect.empty()) throw Error(error.code, fault, error.hint).at_line(parsed.line);
      if (unreadable.empty()) unreadable = fmt::format("Its {} expression {}", entry.dialect, fault);
    }
  }
  throw Error("unsupported_metric", unreadable, "Add an ANSI_SQL expression.").at_line(expression.line());
}

FieldId Draft::column(DatasetId dataset, sql::Identifier name) {
  columns_.resize(model.datasets.size());
  const auto [entry, is_new] = columns_[std::to_underlying(dataset)].try_emplace(name.text);
  if (is_new) entry->second = hidden_field(dataset, name.text, build.column({}, name));
  return entry->second;
}

FieldId Draft::hidden_field(DatasetId dataset, std::string_view name, const sql::Expr* expr) {
  Field& field = model.fields.emplace_back();
  field.noun = "column";
  field.name = name;
  field.full_name = build.keep(fmt::format("{}.{}", model[dataset].name, name));
  field.dataset = dataset;
  field.expr = expr;
  field.is_declared = false;
  return FieldId{static_cast<std::uint32_t>(model.fields.size() - 1)};
}

sql::ExprList Draft::key_references(DatasetId dataset) {
  if (model[dataset].keys.empty()) {
    throw Error("missing_key", fmt::format("Nothing tells the rows of '{}' apart.", model[dataset].name),
                "Give it a `primary_key`.");
  }
  sql::ExprList references;
  for (const FieldId field : model[dataset].keys.front()) references.push_back(reference({field}));
  return references;
}

const sql::Expr* Draft::parameter(const Element& owner, std::string_view name) {
  for (const std::uint32_t index : owner.parameters) {
    if (same_name(model.parameter_rules[index].name, name)) {
      return build.parameter(model.parameter_rules[index].name, index);
    }
  }
  throw Error("unknown_parameter", fmt::format("It declares no parameter named '{}'.", excerpt(name)),
              "List it under `params`.");
}

const sql::Expr* Draft::number(const Json& value, std::string_view key) {
  if (value.is_null()) return nullptr;
  if (!value.is_number()) refuse_setting(value, key, "a number");
  return build.number(build.keep(value.text()));
}

const sql::Expr* Draft::reference(FieldUse use) {
  const Field& field = model[use.field];
  if (field.fault) throw InheritedFault{field.fault};
  return build.reference(use.reference(), field.type, field.expr);
}

std::string_view Draft::text(const Json& value, std::string_view key) {
  if (!value.is_null() && !value.is_scalar()) refuse_setting(value, key, "text");
  if (value.text().contains('\0')) refuse_setting(value, key, "text with no NUL character");
  return build.keep(trim(value.text()));
}

Texts Draft::texts(const Json& value, std::string_view key) {
  Texts all;
  for (const Json& item : one_or_many(value)) all.push_back(text(item, key));
  return all;
}

}  // namespace steelyard
