// What a query's names and relative dates stand for, for a program that draws its result or drills into a row.
#include <fmt/format.h>

#include "base/text.h"
#include "query/calculations.h"
#include "query/filters.h"
#include "query/lookup.h"
#include "service/answering.h"
#include "service/handlers.h"
#include "sql/parser.h"

namespace steelyard {
namespace {

class Resolution {
 public:
  Resolution(const Query& query, const Context& context) : query_(query), context_(context) {}

  Json groups() const {
    Json cards = Json::array();
    for (const BoundQuery::Group& group : context_.question.groups) {
      Json card = Json::object({{"column", group.name}, {"field", name_of(*group.source)}, {"is_time", true}});
      if (group.source->refers_to(sql::Reference::To::Field)) {
        const Field& field = context_.model[FieldId{group.source->reference.index}];
        card.set("is_time", is_on_calendar(field)).set("dataset", context_.model[field.dataset].name);
      }
      if (group.period) card.set("grain", group.period->name());
      cards.push(std::move(card));
    }
    return cards;
  }

  Json metrics() const {
    const std::vector<BoundQuery::Output>& columns = context_.question.metrics;
    Json cards = Json::array();
    for (std::size_t i = 0; i < query_.metrics.size(); ++i) {
      const std::string_view name = read_calculation(query_.metrics[i], context_.access).metric;
      const Metric& metric = context_.model[metric_named(context_.access, name)];
      Texts datasets;
      for (const DatasetId home : metric.homes) datasets.push_back(context_.model[home].name);
      // With `compare`, each metric is the first of several columns.
      const std::string_view column = columns[i * columns.size() / query_.metrics.size()].name;
      cards.push(Json::object({{"column", column}, {"metric", metric.name}, {"datasets", list_of(datasets)}}));
    }
    return cards;
  }

  Json time_range() const {
    const std::optional<BoundQuery::Range>& range = context_.question.range;
    Json card;
    if (range) card.set("dimension", name_of(*range->source));
    if (range && range->start) card.set("start", range->start->shortest());
    if (range && range->end) card.set("end", range->end->shortest());
    return card;
  }

  /// `where_sql` without the terms that filter the result.
  std::string row_condition() const {
    if (context_.question.result_filters.empty()) return std::string(query_.where_sql);
    std::vector<std::string> terms;
    add_row_terms(sql::parse(query_.where_sql, context_.build.arena()), terms);
    return join(terms, " AND ");
  }

 private:
  std::string name_of(const sql::Expr& source) const {
    if (source.refers_to(sql::Reference::To::MetricTime)) return std::string(metric_time);
    return context_.model.name_of(FieldUse::of(source.reference));
  }

  void add_row_terms(const sql::Syntax& condition, std::vector<std::string>& terms) const {
    if (condition.is("AND")) {
      for (const sql::Syntax* part : condition.arguments) add_row_terms(*part, terms);
      return;
    }
    BoundQuery trial = context_.question;
    trial.row_filters.clear();
    bind_filters({.where_sql = condition.written}, context_.access, context_.build, trial);
    if (!trial.row_filters.empty()) terms.push_back(fmt::format("({})", condition.written));
  }

  const Query& query_;
  const Context& context_;
};

}  // namespace

Json resolve_query(const Call& call) {
  const Compiled compiled(call);
  const Query query = read_query(call.arguments);
  const Resolution resolution(query, compiled.compilation.context());
  return Json::object({{"groups", resolution.groups()}, {"metrics", resolution.metrics()}})
      .set_unless_blank("time_range", resolution.time_range())
      .set_unless_blank("row_condition", resolution.row_condition());
}

}  // namespace steelyard
