// `plan` and `ask`.
#include <fmt/format.h>

#include "base/arguments.h"
#include "base/text.h"
#include "language/interpretation.h"
#include "service/glossary.h"
#include "service/guided.h"

namespace steelyard {
namespace {

using language::Candidate;
using language::Interpretation;

enum class Detail : std::uint8_t { Query, Best, Full };

constexpr std::size_t max_choices = 8;

Interpretation interpretation_of(const Call& call) {
  const std::string_view intent = call.text("intent");
  if (trim(intent).empty() || intent.size() > language::max_question_bytes) {
    refuse_argument(call.arguments["intent"], "intent", "a question of 1,000 bytes at most");
  }
  const Glossary glossary(call);
  const Model& model = glossary.access().model;
  const sql::Dialect& dialect = call.dialect();
  const language::Clock clock{read_query(call.arguments).now.in(model.calendar.zone), model.calendar};
  return language::interpret(
      intent, {glossary.vocabulary(), glossary.access(), clock},
      {.values_of = [&](const std::vector<FieldId>& fields) { return glossary.known_values(fields); },
       .check = [&](const Json& query) { const Compilation trial(model, call.caller, query, dialect); }});
}

Json cards_of(const std::vector<Candidate>& candidates) {
  Json cards;
  for (const Candidate& candidate : candidates) {
    Json card;
    card.set_unless_blank("query", candidate.query)
        .set_unless_blank("assumptions", candidate.assumptions)
        .set_unless_blank("error", candidate.error);
    if (cards.items().size() < max_choices) cards.push(std::move(card));
  }
  return cards;
}

Json plan_of(const Candidate& reading) {
  return Json::object({{"status", "ok"}, {"query", reading.query}})
      .set_unless_blank("assumptions", reading.assumptions);
}

/// The status of a question that has no one reading, and what stands in the way.
Json obstacle_of(const Interpretation& found) {
  const auto obstacle = [](bool can_be_clarified, const std::string& reason) {
    return Json::object({{"status", can_be_clarified ? "needs_clarification" : "out_of_scope"}, {"reason", reason}});
  };
  if (!found.unknown_words.empty()) {
    return obstacle(found.names_metric || !found.readings.empty(),
                    "Some words name nothing in the model, and no known value, time or operation.")
        .set("unknown_words", found.unknown_words);
  }
  if (!found.readings.empty()) return obstacle(true, "The question has several readings.");
  // A reading that came as far as a query says the most.
  const auto drafted = std::ranges::find_if(found.blocked, [](const Candidate& one) { return !one.query.is_null(); });
  const Json& error = (drafted == found.blocked.end() ? found.blocked.front() : *drafted).error;
  return obstacle(found.names_metric && drafted == found.blocked.end(), error["message"].text())
      .set_unless_blank("hint", error["hint"]);
}

/// The result's keys, with its assumptions after the plan's.
void add_result(Json& response, const Call& call) {
  Json arguments = Json::object({{"query", response["query"]}});
  for (const std::string_view key : {"now", "verbosity", "max_rows", "connection", "fresh"}) {
    arguments.set_unless_blank(key, call.arguments[key]);
  }
  Json result = execute_query(call.with(arguments));
  for (Json::Member& member : result.members()) {
    if (Json* own = response.find(member.key)) {
      own->items().append_range(member.value.items());
    } else {
      response.set(member.key, std::move(member.value));
    }
  }
}

Json plan_for(const Call& call, bool runs) {
  verbosity_of(call);
  const auto detail = static_cast<Detail>(call.choice("detail", {"query", "best", "full"}));
  const Interpretation found = interpretation_of(call);
  const bool is_clear = found.unknown_words.empty() && found.readings.size() == 1;
  Json response = is_clear ? plan_of(found.readings[0]) : obstacle_of(found);
  if (!is_clear) response.set_unless_blank("choices", cards_of(found.readings));
  if (detail == Detail::Full) response.set_unless_blank("blocked", cards_of(found.blocked));
  if (is_clear && detail != Detail::Query) {
    const Json arguments =
        Json::object({{"query", response["query"]}, {"mode", "sql"}, {"connection", call.arguments["connection"]}});
    response.set("sql", execute_query(call.with(arguments))["sql"]);
  }
  if (is_clear && runs) add_result(response, call);
  return response;
}

}  // namespace

Json plan_question(const Call& call) {
  return plan_for(call, call.flag("run"));
}

Json ask(const Call& call) {
  Json plan = plan_for(call, true);
  if (plan["status"] == "ok") return plan;
  std::vector<std::string> words;
  for (const Json& word : plan["unknown_words"].items()) words.push_back(word.text());
  std::vector<std::string> queries;
  for (const Json& choice : plan["choices"].items()) queries.push_back(choice["query"].dump());
  throw Error(plan["status"].text(), plan["reason"].text(),
              words.empty() ? plan["hint"].text() : fmt::format("They are: {}. Try `discover`.", join(words, ", ")))
      .with_candidates(std::move(queries));
}

}  // namespace steelyard
