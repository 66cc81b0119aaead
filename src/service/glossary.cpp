#include "service/glossary.h"

#include <fmt/format.h>

#include "base/suggestions.h"
#include "base/text.h"

namespace steelyard {
namespace {

using language::Values;
using To = sql::Reference::To;

constexpr std::size_t max_warnings = 10;

class TextColumn : public RowSink {
 public:
  void begin(std::span<const Column> /*columns*/) override {}
  bool row(std::span<const Cell> cells) override {
    if (!cells[0].is_null()) texts.emplace_back(cells[0].text);
    return true;
  }

  std::vector<std::string> texts;
};

/// Adds the field and the text of each `=`, `<>` and `IN` in `condition` that has both.
void add_compared_texts(const sql::Expr& condition, const BoundQuery& query,
                        std::vector<std::pair<FieldId, std::string_view>>& compared) {
  sql::for_each(condition, [&](const sql::Expr& part) {
    if (!part.is("=") && !part.is("<>") && !part.is("IN") && !part.is("NOT IN")) return;
    const std::size_t side = part[0].kind == sql::Expr::Kind::Literal ? 1 : 0;
    const sql::Expr& subject =
        part[side].refers_to(To::Group) ? *query.groups[part[side].reference.index].source : part[side];
    if (!subject.refers_to(To::Field)) return;
    for (const sql::Expr* value : part[1].is("LIST") ? part[1].arguments : part.arguments.subspan(1 - side, 1)) {
      if (value->kind == sql::Expr::Kind::Literal && value->type == Type::String) {
        compared.emplace_back(FieldId{subject.reference.index}, value->text);
      }
    }
  });
}

}  // namespace

Glossary::Glossary(const Call& call, std::shared_ptr<const Snapshot> snapshot)
    : call_(call), snapshot_(std::move(snapshot)), access_(*snapshot_->model, call.caller) {}

bool Glossary::has_declared(FieldId field) const {
  // The list may name what only hidden rows have.
  return !access_.model[field].values.empty() && !access_.hides_rows();
}

std::shared_ptr<const Values> Glossary::declared(FieldId field) const {
  if (!has_declared(field)) return nullptr;
  const Texts& list = access_.model[field].values;
  return std::make_shared<Values>(field, std::vector<std::string>(list.begin(), list.end()), true);
}

std::shared_ptr<const Values> Glossary::read(FieldId field, std::string_view search,
                                             std::optional<Session>& session) const {
  const Model& model = access_.model;
  Warehouse& warehouse = call_.warehouse();
  // One more tells a large dimension, and another may be NULL.
  Json query = Json::object({{"group_by", Json::array({model[field].full_name})}, {"limit", max_known_values + 2}});
  if (!search.empty()) {
    const std::string pattern = fmt::format("%{}%", search);
    query.set("filters", Json::object({{"field", model[field].full_name}, {"op", "ilike"}, {"value", pattern}}));
  }
  const Compilation compilation(model, call_.caller, query, sql::dialect_named(warehouse.dialect()));
  const std::string sql = compilation.sql(sql::Layout::OneLine);
  if (!session) session.emplace(call_.engine, warehouse, access_, call_.supervision);
  const auto ask = [&] {
    TextColumn column;
    session->run(sql, column);
    const bool is_complete = column.texts.size() <= max_known_values;
    if (!is_complete) column.texts.resize(max_known_values);
    return std::make_shared<const Values>(field, std::move(column.texts), is_complete);
  };
  if (!search.empty()) return ask();
  WarehouseQuestion question = session->question(sql);
  // Two fields may be one column.
  question.text += fmt::format("\n{}", std::to_underlying(field));
  return snapshot_->dimension_values.answer(std::move(question), ask);
}

std::shared_ptr<const Values> Glossary::values_of(FieldId field, std::string_view search) const {
  if (auto values = declared(field)) return values;
  std::optional<Session> session;
  auto values = read(field, {}, session);
  const bool can_search = !search.empty() && language::has_nameable_values(access_.model[field]);
  return values->is_complete || !can_search ? values : read(field, search, session);
}

language::KnownValues Glossary::known_values(const std::vector<FieldId>& fields) const {
  bool may_read = call_.engine.can_execute();
  std::optional<Session> session;
  language::KnownValues known;
  for (const FieldId field : fields) {
    try {
      auto values = declared(field);
      if (!values && may_read) values = read(field, {}, session);
      if (values && values->is_complete) known.push_back(std::move(values));
    } catch (const Error& error) {
      // With only some of the values, a word with two readings would seem to have one.
      if (is_transient(error)) throw;
      may_read = may_read && (session || error.code == "policy_denied");
    }
  }
  return known;
}

std::vector<Warning> Glossary::values_missing(const BoundQuery& query, bool only_declared) const {
  std::vector<std::pair<FieldId, std::string_view>> compared;
  for (const sql::Expr* filter : query.row_filters) add_compared_texts(*filter, query, compared);
  for (const sql::Expr* filter : query.result_filters) add_compared_texts(*filter, query, compared);
  std::vector<FieldId> fields;
  for (const auto& [field, text] : compared) {
    const bool is_ours = std::to_underlying(field) < access_.model.fields.size();
    if (is_ours && language::has_nameable_values(access_.model[field])) add_once(fields, field);
  }
  if (only_declared) std::erase_if(fields, [&](FieldId field) { return !has_declared(field); });
  std::vector<Warning> warnings;
  for (const auto& values : known_values(fields)) {
    for (const auto& [field, text] : compared) {
      if (field != values->field || warnings.size() == max_warnings || std::ranges::contains(values->texts, text)) {
        continue;
      }
      const std::vector<std::string> nearest = Suggestions(text, values->texts).candidates();
      add_once(
          warnings,
          {"unknown_value",
           fmt::format("'{}' is not a value of {}.{}", excerpt(text), access_.model[field].full_name,
                       nearest.empty() ? "" : fmt::format(" Nearest: '{}'.", excerpt(join(nearest, "', '"), 300)))});
    }
  }
  return warnings;
}

}  // namespace steelyard
