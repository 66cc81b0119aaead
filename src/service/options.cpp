// `build-options`: tries each name of the model as the next part of a query.
#include <fmt/format.h>

#include <map>

#include "base/arguments.h"
#include "engine/drafts.h"
#include "model/inspection.h"
#include "query/lookup.h"
#include "service/glossary.h"
#include "service/guided.h"

namespace steelyard {
namespace {

bool has_derivation(const BoundQuery& query, const Model& model) {
  bool is_found = false;
  const auto look = [&](const sql::Expr& part) { is_found |= part.refers_to(sql::Reference::To::Derivation); };
  for (const BoundQuery::Output& metric : query.metrics) for_each_part(model, *metric.value, look);
  for (const sql::Expr* filter : query.result_filters) for_each_part(model, *filter, look);
  return is_found;
}

class OptionFinder {
 public:
  explicit OptionFinder(const Call& call) : call_(call), verbosity_(verbosity_of(call)), glossary_(call) {}

  Json respond() {
    using enum language::Term::Kind;
    const Query query = read_query(call_.arguments);
    Json response = Json::object();
    // A window is a fair part of a query before it has its time bucket, so only unknown names are refused.
    if (!query.metrics.empty() || !query.group_by.empty()) {
      Arena arena;
      sql::Builder build(arena);
      is_derived_ = has_derivation(bind_query(query, glossary_.access(), build), model_);
      if (const std::optional<Error> fault = refusal(call_.arguments)) {
        response.set("incomplete", Json::object({{"code", fault->code}, {"message", fault->message}}));
      }
    }
    for (const language::Term* term : glossary_.vocabulary().all(glossary_.access())) {
      // A large model takes thousands of trials, and someone who is clicking has soon moved on.
      Interruption{call_.supervision.cancellation}.check();
      if (term->kind == Metric) offer("metrics", term->id);
      if (term->kind == Field) offer_field(FieldId{term->index});
      if (term->kind == Segment) offer("segments", term->id);
    }
    for (const std::string_view grain : grain_names) {
      if (!query.metrics.empty()) offer("group_by", fmt::format("{}:{}", metric_time, grain));
    }
    return std::move(response.set("options", std::move(options_)).set("blocked", std::move(blocked_)));
  }

 private:
  /// A column that no path leads to, and what was said of it.
  struct Unreached {
    std::string_view id;
    std::string message;
  };

  std::optional<Error> refusal(const Json& query) const { return refusal_of(model_, query, dialect_, call_.caller); }

  /// Returns what blocks it.
  std::optional<Error> offer(std::string_view key, std::string_view id) {
    if (std::ranges::contains(one_or_many(call_.arguments[key]), Json(id))) return std::nullopt;
    std::optional<Error> fault = refusal(with_item(call_.arguments, key, id));
    if (fault && fault->code == "empty_query") fault.reset();
    fault ? block(id, fault->code, fault->message) : options_.find(key)->push(id);
    return fault;
  }

  /// Most of a large model is out of any one query's reach, and one trial shows that for a whole dataset. It does not
  /// for a field with a twin elsewhere, or under a derived metric, which may leave one field out of its groups.
  void offer_field(FieldId id) {
    const Field& field = model_[id];
    const bool is_typical =
        !is_derived_ && !field.fault && field.twins.empty() && field.expr->kind == sql::Expr::Kind::Column;
    if (const auto tried = unreached_.find(field.dataset); is_typical && tried != unreached_.end()) {
      auto [other, message] = tried->second;
      if (message.contains(other)) message.replace(message.find(other), other.size(), field.full_name);
      block(field.full_name, "no_join_path", std::move(message));
      return;
    }
    const std::optional<Error> fault = offer("group_by", field.full_name);
    if (!fault) return;
    if (fault->code == "no_join_path" && is_typical) unreached_[field.dataset] = {field.full_name, fault->message};
    if (fault->code != "ambiguous_join_path") return;
    for (const RelationshipId role : model_[field.dataset].down) offer("group_by", model_.name_of({id, role}));
  }

  void block(std::string_view id, std::string_view code, std::string message) {
    Json card;
    card.set("id", id).set("code", code);
    if (verbosity_ > Verbosity::Minimal) card.set("message", std::move(message));
    blocked_.push(std::move(card));
  }

  const Call& call_;
  Verbosity verbosity_;
  Glossary glossary_;
  const Model& model_ = glossary_.access().model;
  const sql::Dialect& dialect_ = call_.dialect();
  bool is_derived_ = false;
  std::map<DatasetId, Unreached> unreached_;
  Json options_ = Json::object({{"metrics", Json::array()}, {"group_by", Json::array()}, {"segments", Json::array()}});
  Json blocked_ = Json::array();
};

}  // namespace

Json build_options(const Call& call) {
  return OptionFinder(call).respond();
}

}  // namespace steelyard
