#include "plan/explain.h"

#include <fmt/format.h>

#include "base/text.h"
#include "sql/printer.h"

namespace steelyard {
namespace {

using sql::Expr;
using To = sql::Reference::To;

std::string_view cardinality(const Model& model, Step step) {
  if (model[step.relationship].is_one_to_one) return "one_to_one";
  return step.is_up ? "many_to_one" : "one_to_many";
}

Json names_of(const Model& model, const Path& path) {
  Json names = Json::array();
  for (const Step step : path) names.push(model[step.relationship].name);
  return names;
}

class Explainer {
 public:
  Explainer(const Plan& plan, const Context& context, const sql::Dialect& dialect)
      : plan_(plan), model_(context.model), build_(context.build), dialect_(dialect) {}

  Json explain() {
    for (std::size_t scan = 0; scan < plan_.scans.size(); ++scan) explain_scan(scan);
    if (plan_.scans.size() > 1) {
      say(plan_.group_names.empty()
              ? "Put the totals side by side."
              : "Merge the totals by group. Where one has no row, a count is 0 and the rest NULL.");
    }
    for (const sql::Output& metric : plan_.metrics) say(fmt::format("{} = {}.", metric.name, text(metric.value)));
    if (!plan_.result_filters.empty())
      say(fmt::format("Keep the results where {}.", text(build_.all(plan_.result_filters))));
    explain_order();
    for (const auto& [dataset, key] : plan_.keys) {
      Texts names;
      for (const FieldId field : *key) names.push_back(model_[field].name);
      say(fmt::format("This relies on ({}) being unique in {}, which is checked.", join(names, ", "),
                      model_[dataset].name));
    }
    return Json::object({{"plan", std::move(steps_)}, {"chosen_paths", std::move(paths_)}});
  }

 private:
  void explain_scan(std::size_t index) {
    const Scan& scan = plan_.scans[index];
    const std::vector<JoinTree::Node>& nodes = scan.joins.nodes();
    const std::string_view home = nodes.front().alias;
    say(fmt::format("Start from the rows of {}.", home));
    for (JoinTree::NodeId id = 1; id < nodes.size(); ++id) {
      say(fmt::format("Join {} to {} along {} ({}), {} rows with no match.", nodes[id].alias,
                      nodes[nodes[id].parent].alias, model_[nodes[id].step.relationship].name,
                      cardinality(model_, nodes[id].step), scan.joins.is_inner(id) ? "dropping" : "keeping"));
      add_path(scan, id);
    }
    if (!scan.filters.empty()) say(fmt::format("Keep the rows where {}.", text(build_.all(scan.filters))));
    if (scan.counting != Counting::Directly) say(fmt::format("Count each row of {} once in a group.", home));

    std::vector<std::string> calls;
    for (const PlannedMeasure& measure : plan_.measures) {
      if (measure.scan == index) calls.push_back(text(measure.call));
    }
    const std::string groups = join(plan_.group_names, ", ");
    say(calls.empty() ? fmt::format("List each different {}.", groups)
                      : fmt::format("Compute {}{}{}.", join(calls, ", "), groups.empty() ? "" : " for each ", groups));
  }

  void add_path(const Scan& scan, JoinTree::NodeId end) {
    const std::vector<JoinTree::Node>& nodes = scan.joins.nodes();
    Path path;
    for (JoinTree::NodeId id = end; id != 0; id = nodes[id].parent) path.insert(path.begin(), nodes[id].step);

    std::vector<Path> others = candidate_paths(model_, {scan.home(), nodes[end].dataset});
    std::erase_if(others, [&](const Path& other) { return other.empty() || other == path; });
    Json candidates = Json::array({names_of(model_, path)});
    for (const Path& other : others) candidates.push(names_of(model_, other));
    Json contracts;
    for (const Step step : path) {
      contracts.push(
          Json::object({{"relationship", model_[step.relationship].name}, {"cardinality", cardinality(model_, step)}}));
    }
    std::string key(nodes[end].alias);
    if (paths_.find(key)) key += fmt::format(" from {}", nodes.front().alias);
    paths_.set(key, Json::object({{"from", nodes.front().alias},
                                  {"selected", names_of(model_, path)},
                                  {"candidates", std::move(candidates)},
                                  {"contracts", std::move(contracts)}}));
  }

  void explain_order() {
    const Texts columns = plan_.columns();
    std::vector<std::string> keys;
    keys.reserve(plan_.order.size());
    for (const auto& [column, descending] : plan_.order) {
      keys.push_back(fmt::format("{}{}", columns[column], descending ? " descending" : ""));
    }
    if (!keys.empty()) say(fmt::format("Order by {}, with NULLs last.", join(keys, ", ")));
    if (plan_.limit) say(fmt::format("Keep the first {} rows.", *plan_.limit));
  }

  std::string text(const Expr* expr) const {
    const Expr* readable = build_.rewrite(expr, [&](const Expr& part) -> const Expr* {
      const std::uint32_t index = part.reference.index;
      if (part.refers_to(To::Group)) return build_.column({}, {plan_.group_names[index]});
      if (part.refers_to(To::Metric)) return build_.column({}, {plan_.metrics[index].name});
      return part.refers_to(To::Measure) ? plan_.measures[index].call : nullptr;
    });
    return sql::print(*readable, dialect_);
  }

  void say(std::string sentence) { steps_.push(std::move(sentence)); }

  const Plan& plan_;
  const Model& model_;
  sql::Builder& build_;
  const sql::Dialect& dialect_;
  Json steps_;
  Json paths_ = Json::object();
};

}  // namespace

Json explain(const Plan& plan, const Context& context, const sql::Dialect& dialect) {
  return Explainer(plan, context, dialect).explain();
}

}  // namespace steelyard
