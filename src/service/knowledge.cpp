#include "service/knowledge.h"

#include <fmt/format.h>

#include "base/arguments.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/values.h"

namespace steelyard {
namespace {

using language::Values;
using To = sql::Reference::To;

/// Each caller under a policy has lists of their own.
constexpr std::size_t max_lists = 2000;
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
      if (value->kind == sql::Expr::Kind::Literal && value->type == Type::String)
        compared.emplace_back(FieldId{subject.reference.index}, value->text);
    }
  });
}

}  // namespace

struct Knowledge::Shelf {
  std::weak_ptr<const Snapshot> snapshot;
  std::once_flag is_indexed;
  std::unique_ptr<const language::Vocabulary> vocabulary;
  std::mutex mutex;
  /// By the question that read them. The snapshot's memory says whether they are still good.
  std::unordered_map<std::string, std::shared_ptr<const Values>> lists;
};

std::shared_ptr<Knowledge::Shelf> Knowledge::shelf_of(const std::shared_ptr<const Snapshot>& snapshot) {
  static std::mutex mutex;
  static std::vector<std::shared_ptr<Shelf>> shelves;
  const std::scoped_lock lock(mutex);
  std::erase_if(shelves, [](const auto& shelf) { return shelf->snapshot.expired(); });
  for (const auto& shelf : shelves) {
    if (shelf->snapshot.lock() == snapshot) return shelf;
  }
  shelves.push_back(std::make_shared<Shelf>());
  shelves.back()->snapshot = snapshot;
  return shelves.back();
}

Knowledge::Knowledge(const Call& call, std::shared_ptr<const Snapshot> snapshot)
    : call_(call), snapshot_(std::move(snapshot)), access_(*snapshot_->model, call.caller) {}

const language::Vocabulary& Knowledge::vocabulary() const {
  const std::shared_ptr<Shelf> shelf = shelf_of(snapshot_);
  std::call_once(shelf->is_indexed, [&] { shelf->vocabulary = std::make_unique<language::Vocabulary>(access_.model); });
  return *shelf->vocabulary;
}

std::shared_ptr<const Values> Knowledge::declared(FieldId field) const {
  const Json* list = declared_values(access_.model, access_.model[field]);
  const auto hides_rows = [&](const Dataset& dataset) {
    return std::ranges::any_of(dataset.policies, [&](const Policy& policy) { return access_.is_bound_by(policy); });
  };
  // The list may name what only hidden rows have.
  if (!list || std::ranges::any_of(access_.model.datasets, hides_rows)) return nullptr;
  std::vector<std::string> texts;
  for (const Json& value : list->items()) texts.push_back(value.text());
  return std::make_shared<Values>(field, std::move(texts), true);
}

std::shared_ptr<const Values> Knowledge::read(FieldId field, std::string_view search,
                                              std::optional<Session>& session) const {
  call_.engine.require_execution();
  const Model& model = access_.model;
  const std::string_view connection = text_argument(call_.arguments["connection"], "connection");
  Warehouse& warehouse = call_.engine.warehouses().named(connection);
  // One more tells a large dimension, and another may be NULL.
  Json query = Json::object({{"group_by", Json::array({model[field].full_name})}, {"limit", max_known_values + 2}});
  if (!search.empty()) {
    query.set("filters",
              Json::array({Json::object(
                  {{"field", model[field].full_name}, {"op", "ilike"}, {"value", fmt::format("%{}%", search)}})}));
  }
  const Compilation compilation(model, call_.caller, query, call_.engine.dialect_for({}, connection));
  const std::string sql = compilation.sql(sql::Layout::OneLine);
  if (!session) session.emplace(call_.engine, warehouse, access_, call_.supervision);
  Memory::Question question = session->question(sql, model[model[field].dataset]);
  // Two fields may be one column.
  question.text += fmt::format("\n{}", std::to_underlying(field));

  const std::shared_ptr<Shelf> shelf = shelf_of(snapshot_);
  if (snapshot_->memory.recall(question)) {
    const std::scoped_lock lock(shelf->mutex);
    if (const auto kept = shelf->lists.find(question.text); kept != shelf->lists.end()) return kept->second;
  }
  TextColumn column;
  session->run(sql, column);
  const bool is_complete = column.texts.size() <= max_known_values;
  if (!is_complete) column.texts.resize(max_known_values);
  auto values = std::make_shared<const Values>(field, std::move(column.texts), is_complete);
  if (!search.empty()) return values;
  const std::scoped_lock lock(shelf->mutex);
  if (shelf->lists.size() == max_lists) shelf->lists.clear();
  shelf->lists[question.text] = values;
  snapshot_->memory.remember(std::move(question), {});
  return values;
}

std::shared_ptr<const Values> Knowledge::values_of(FieldId field, std::string_view search) const {
  if (auto values = declared(field)) return values;
  std::optional<Session> session;
  auto values = read(field, {}, session);
  const bool can_search = !search.empty() && language::has_nameable_values(access_.model[field]);
  return values->is_complete || !can_search ? values : read(field, search, session);
}

language::KnownValues Knowledge::known_values(const std::vector<FieldId>& fields) const {
  bool may_read = !call_.engine.options().disable_execute && !call_.engine.warehouses().all().empty();
  std::optional<Session> session;
  language::KnownValues known;
  for (const FieldId field : fields) {
    try {
      auto values = declared(field);
      if (!values && may_read) values = read(field, {}, session);
      if (values && values->is_complete) known.push_back(std::move(values));
    } catch (const Error& error) {
      // With only some of the values, a word with two readings would seem to have one.
      if (error.code == "busy" || error.code == "timeout" || error.code == "cancelled") throw;
      may_read = may_read && (session || error.code == "policy_denied");
    }
  }
  return known;
}

std::vector<Warning> Knowledge::unknown_values(const BoundQuery& query) const {
  std::vector<std::pair<FieldId, std::string_view>> compared;
  for (const sql::Expr* filter : query.row_filters) add_compared_texts(*filter, query, compared);
  for (const sql::Expr* filter : query.result_filters) add_compared_texts(*filter, query, compared);
  std::vector<FieldId> fields;
  for (const auto& [field, text] : compared) {
    const bool is_ours = std::to_underlying(field) < access_.model.fields.size();
    if (is_ours && language::has_nameable_values(access_.model[field])) add_once(fields, field);
  }
  std::vector<Warning> warnings;
  for (const auto& values : known_values(fields)) {
    for (const auto& [field, text] : compared) {
      if (field != values->field || warnings.size() == max_warnings || std::ranges::contains(values->texts, text))
        continue;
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
