// `eval`: how `plan` does on questions whose answers are known.
#include <fmt/format.h>

#include <cmath>

#include "base/arguments.h"
#include "base/document.h"
#include "service/guided.h"

namespace steelyard {
namespace {

constexpr std::size_t max_questions = 1000;
constexpr std::int64_t max_rows = 5000;

bool same_cell(const Json& got, const Json& wanted) {
  if (!got.is_number() || !wanted.is_number()) return got.is_null() == wanted.is_null() && got.text() == wanted.text();
  const double value = std::stod(wanted.text());
  return std::abs(std::stod(got.text()) - value) <= 1e-6 * std::max(1.0, std::abs(value));
}

bool same_rows(const Json& got, const Json& wanted, bool is_ordered) {
  const auto same_row = [](const Json& a, const Json& b) {
    return std::ranges::equal(a.items(), b.items(), same_cell);
  };
  if (is_ordered) return std::ranges::equal(got.items(), wanted.items(), same_row);
  std::vector<Json> rest = got.items();
  for (const Json& row : wanted.items()) {
    const auto match = std::ranges::find_if(rest, [&](const Json& other) { return same_row(other, row); });
    if (match == rest.end()) return false;
    rest.erase(match);
  }
  return rest.empty();
}

class Evaluation {
 public:
  Evaluation(const Call& call, const Json& now)
      : call_(call),
        common_(Json::object({{"now", now}, {"max_rows", max_rows}, {"connection", call.arguments["connection"]}})) {}

  void score(const Json& item) {
    check_keys(item, "ask rows query refuse");
    const bool is_answerable = !flag_argument(item["refuse"], "refuse");
    if (!item["ask"].is_string() || is_answerable != (item["rows"].is_array() || item.find("query"))) {
      throw Error("invalid_query",
                  fmt::format("The question on line {} needs `ask`, and `rows`, `query` or `refuse`.", item.line()));
    }
    const Json plan = call("plan", Json(common_).set("intent", item["ask"]).set("run", true));
    const bool is_answered = plan["status"] == "ok";
    const bool is_right = is_answerable ? is_answered && is_expected(plan, item) : !is_answered;
    answerable_ += is_answerable ? 1 : 0;
    ++(is_right ? is_answerable ? right_ : refused_ : is_answered ? wrong_ : unanswered_);
    if (is_right) return;
    Json miss = Json::object({{"ask", item["ask"]}, {"outcome", is_answered ? "silently_wrong" : "unanswered"}});
    for (const std::string_view key : {"query", "reason", "unknown_words", "error"}) {
      miss.set_unless_blank(key, plan[key]);
    }
    misses_.push(std::move(miss));
  }

  Json report() const {
    return Json::object({{"ok", wrong_ == 0},
                         {"questions", right_ + refused_ + wrong_ + unanswered_},
                         {"answerable", answerable_},
                         {"right", right_},
                         {"unanswered", unanswered_},
                         {"rightly_refused", refused_},
                         {"silently_wrong", wrong_}})
        .set_unless_blank("misses", misses_);
  }

 private:
  Json call(std::string_view operation, const Json& arguments) const {
    return invoke(*operation_named(operation), with_arguments(call_, arguments)).body;
  }

  bool is_expected(const Json& plan, const Json& item) const {
    if (!item.find("query")) return same_rows(plan["rows"], item["rows"], false);
    const Json expected = call("execute", Json(common_).set("query", item["query"]));
    if (const Json* error = expected.find("error")) {
      throw Error("invalid_query",
                  fmt::format("The query on line {} fails. {}", item.line(), (*error)["message"].text()));
    }
    return same_rows(plan["rows"], expected["rows"], item["query"].find("order_by"));
  }

  const Call& call_;
  Json common_;
  Json misses_;
  int answerable_ = 0;
  int right_ = 0;
  int refused_ = 0;
  int wrong_ = 0;
  int unanswered_ = 0;
};

}  // namespace

Json evaluate(const Call& call) {
  call.engine.require_execution();
  call.engine.warehouses().named(text_argument(call.arguments["connection"], "connection"));
  const std::vector<Json> documents = parse_yaml_or_json(text_argument(call.arguments["questions"], "questions"));
  const Json file = documents.size() == 1 ? documents[0] : Json();
  const std::vector<Json>& questions = file["questions"].items();
  if (questions.empty() || questions.size() > max_questions) {
    throw Error("invalid_query", fmt::format("The file needs a list of 1 to {} `questions`.", max_questions));
  }
  check_keys(file, "now questions");
  Evaluation evaluation(call, file["now"]);
  for (const Json& item : questions) evaluation.score(item);
  return evaluation.report();
}

}  // namespace steelyard
