#include "service/evaluation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/arguments.h"
#include "base/document.h"
#include "service/guided.h"

namespace steelyard {
namespace {

constexpr std::size_t max_questions = 1000;
/// Bounds the search among columns that hold the same values.
constexpr int max_column_choices = 1000;

std::string_view without_midnight(std::string_view text) {
  constexpr std::size_t day = 10;
  const bool is_midnight = text.size() > day && (text.substr(day) == " 00:00:00" || text.substr(day) == "T00:00:00");
  return is_midnight ? text.substr(0, day) : text;
}

bool same_cell(const Json& got, const Json& wanted) {
  if (!got.is_number() || !wanted.is_number()) {
    return got.is_null() == wanted.is_null() && without_midnight(got.text()) == without_midnight(wanted.text());
  }
  const double value = std::strtod(wanted.text().c_str(), nullptr);
  return std::abs(std::strtod(got.text().c_str(), nullptr) - value) < 1e-6 * std::max(1.0, std::abs(value));
}

/// Whether each row of `wanted` has a row of `got` to itself.
bool rows_pair_up(const Json& got, const Json& wanted, bool is_ordered, const auto& same_row) {
  if (is_ordered) return std::ranges::equal(got.items(), wanted.items(), same_row);
  std::vector<const Json*> rest;
  for (const Json& row : got.items()) rest.push_back(&row);
  for (const Json& row : wanted.items()) {
    const auto match = std::ranges::find_if(rest, [&](const Json* other) { return same_row(*other, row); });
    if (match == rest.end()) return false;
    rest.erase(match);
  }
  return rest.empty();
}

/// `chosen` has a column of `got` for each of the first expected ones. Whether the others can be given one too.
bool can_choose_columns(const KnownQuestion& question, const Json& got, std::vector<std::size_t>& chosen, int& tries) {
  const auto agree_so_far = [&](const Json& row, const Json& wanted) {
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      if (i >= wanted.items().size() || !same_cell(row.items()[chosen[i]], wanted.items()[i])) return false;
    }
    return true;
  };
  if (++tries > max_column_choices || !rows_pair_up(got, question.rows, question.is_ordered, agree_so_far)) {
    return false;
  }
  if (got.items().empty() || chosen.size() == question.rows.items()[0].items().size()) return true;
  for (std::size_t column = 0; column < got.items()[0].items().size(); ++column) {
    if (std::ranges::contains(chosen, column)) continue;
    chosen.push_back(column);
    if (can_choose_columns(question, got, chosen, tries)) return true;
    chosen.pop_back();
  }
  return false;
}

Json ask_operation(const Call& call, std::string_view operation, const Json& now, Json arguments) {
  arguments.set("now", now).set("max_rows", max_known_rows).set("connection", call.arguments["connection"]);
  Json response = invoke(*operation_named(operation), call.with(arguments)).body;
  Interruption{call.supervision.cancellation}.check();
  return response;
}

KnownQuestion known_question(const Call& call, const Json& now, const Json& item) {
  check_keys(item, "ask rows query refuse");
  const bool is_answerable = !flag_argument(item["refuse"], "refuse");
  const bool has_rows = item["rows"].is_array() && std::ranges::all_of(item["rows"].items(), &Json::is_array);
  if (!item["ask"].is_string() || is_answerable != (has_rows || item.find("query"))) {
    throw Error("invalid_query",
                fmt::format("The question on line {} needs `ask`, and `rows`, `query` or `refuse`.", item.line()),
                "`rows` is a list of lists, such as [[450]].");
  }
  Json expected = item;
  if (item.find("query")) expected = ask_operation(call, "execute", now, Json::object({{"query", item["query"]}}));
  if (const Json* error = expected.find("error")) {
    throw Error("invalid_query",
                fmt::format("The query on line {} fails. {}", item.line(), (*error)["message"].text()));
  }
  if (expected["truncated"].is_true() || std::ssize(expected["rows"].items()) > max_known_rows) {
    throw Error("invalid_query", fmt::format("The answer on line {} has over {} rows.", item.line(), max_known_rows));
  }
  return {item["ask"].text(), is_answerable, expected["rows"], item["query"].find("order_by") != nullptr};
}

}  // namespace

bool KnownQuestion::is_answered_by(const Json& got) const {
  return rows_pair_up(got, rows, is_ordered, [](const Json& row, const Json& wanted) {
    return std::ranges::equal(row.items(), wanted.items(), same_cell);
  });
}

bool KnownQuestion::is_within(const Json& got) const {
  std::vector<std::size_t> chosen;
  int tries = 0;
  return got.is_array() && can_choose_columns(*this, got, chosen, tries);
}

Questions::Questions(const Call& call) {
  call.warehouse();
  const std::vector<Json> documents = parse_yaml_or_json(call.text("questions"));
  const Json file = documents.size() == 1 ? documents[0] : Json();
  const std::vector<Json>& questions = file["questions"].items();
  if (questions.empty() || questions.size() > max_questions) {
    throw Error("invalid_query", fmt::format("The file needs a list of 1 to {} `questions`.", max_questions));
  }
  check_keys(file, "now questions");
  now = file["now"];
  for (const Json& item : questions) all.push_back(known_question(call, now, item));
}

void Scorecard::note(const KnownQuestion& question, bool is_answered, bool is_expected, const Json& details) {
  if (!is_answered && question.is_answerable) {
    note_failure(question, details);
    return;
  }
  answerable_ += question.is_answerable ? 1 : 0;
  const bool is_right = !is_answered || (question.is_answerable && is_expected);
  ++(!is_right ? wrong_ : is_answered ? right_ : refused_);
  if (!is_right) note_miss(question, "silently_wrong", details);
}

void Scorecard::note_failure(const KnownQuestion& question, const Json& details) {
  answerable_ += question.is_answerable ? 1 : 0;
  ++unanswered_;
  note_miss(question, "unanswered", details);
}

void Scorecard::note_miss(const KnownQuestion& question, std::string_view outcome, const Json& details) {
  Json miss = Json::object({{"ask", question.ask}, {"outcome", outcome}});
  for (const Json::Member& detail : details.members()) miss.set(detail.key, detail.value);
  misses_.push(std::move(miss));
}

Json Scorecard::report(const Json& more) const {
  Json report = Json::object({{"ok", wrong_ == 0},
                              {"questions", right_ + refused_ + wrong_ + unanswered_},
                              {"answerable", answerable_},
                              {"right", right_},
                              {"unanswered", unanswered_},
                              {"rightly_refused", refused_},
                              {"silently_wrong", wrong_}});
  for (const Json::Member& member : more.members()) report.set(member.key, member.value);
  report.set_unless_blank("misses", misses_);
  return report;
}

Json evaluate(const Call& call) {
  const Questions questions(call);
  Scorecard card;
  for (const KnownQuestion& question : questions.all) {
    const Json plan =
        ask_operation(call, "plan", questions.now, Json::object({{"intent", question.ask}, {"run", true}}));
    Json details;
    for (const std::string_view key : {"query", "reason", "unknown_words", "error"}) {
      details.set_unless_blank(key, plan[key]);
    }
    const bool is_expected = !plan["truncated"].is_true() && question.is_answered_by(plan["rows"]);
    card.note(question, plan["status"] == "ok", is_expected, details);
  }
  return card.report();
}

}  // namespace steelyard
