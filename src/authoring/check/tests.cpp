// Runs the model's own tests.
#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "authoring/check/trial.h"
#include "authoring/digits.h"
#include "authoring/yaml_writer.h"
#include "base/arguments.h"
#include "base/text.h"
#include "engine/execution.h"
#include "result/formats.h"

namespace steelyard::check {
namespace {

constexpr std::size_t max_shown_rows = 3;
/// The order in which a warehouse adds up doubles moves their last digits.
constexpr long double double_precision = 1e-9L;

struct Value {
  Type type;
  std::string text;
};
using Row = std::vector<Value>;

class Answer : public RowSink {
 public:
  void begin(std::span<const Column> described) override {
    for (const Column& column : described) columns.push_back(column.name);
  }
  bool row(std::span<const Cell> cells) override {
    Row& kept = rows.emplace_back();
    for (const Cell& cell : cells) kept.push_back({cell.type, std::string(cell.text)});
    return true;
  }

  std::vector<std::string> columns;
  std::vector<Row> rows;
};

bool is_expected(const Value& got, const Json& wanted, long double tolerance) {
  if (got.type == Type::Unknown || !wanted.is_scalar()) return got.type == Type::Unknown && wanted.is_null();
  if (got.text == wanted.text()) return true;
  if (is_calendar(got.type)) {
    const std::optional<Moment> moment = Moment::parse(got.text);
    return moment && moment == Moment::parse(wanted.text());
  }
  if (!is_numeric(got.type) || !wanted.is_number()) return false;
  const long double value = std::strtold(wanted.text().c_str(), nullptr);
  const long double allowed = tolerance + (got.type == Type::Float ? double_precision * std::abs(value) : 0);
  if (allowed == 0 && without_idle_zeros(got.text) == without_idle_zeros(wanted.text())) return true;
  const bool is_inexact = allowed > 0 || got.type == Type::Float || to_lower(wanted.text()).contains('e');
  // The difference itself is rounded: 0.3 - 0.2 is a little more than 0.1.
  return is_inexact && std::abs(std::strtold(got.text.c_str(), nullptr) - value) <= allowed * (1 + double_precision);
}

Json as_json(const Row& row) {
  Json cells = Json::array();
  for (const Value& value : row) cells.push(to_json({value.type, value.text}));
  return cells;
}

std::string some_of(const std::vector<Json>& rows) {
  std::vector<std::string> shown;
  for (const Json& row : std::span(rows).first(std::min(rows.size(), max_shown_rows))) {
    shown.push_back(excerpt(yaml_flow(row), 200));
  }
  return join(shown, ", ") + (rows.size() > max_shown_rows ? " and more" : "");
}

[[noreturn]] void fail_test(std::string message, std::string hint = {}) {
  throw Error("test_failed", std::move(message), std::move(hint));
}

void compare(const Answer& answer, const Json& test) {
  const long double tolerance = std::strtold(test["tolerance"].text().c_str(), nullptr);
  const auto is_match = [&](const Row& row, const Json& wanted) {
    return std::ranges::equal(row, wanted.items(),
                              [&](const Value& got, const Json& one) { return is_expected(got, one, tolerance); });
  };
  const std::vector<Json>& expected = test["rows"].items();
  if (std::ranges::equal(answer.rows, expected, is_match)) return;

  std::vector<Json> missing = expected;
  std::vector<Json> unexpected;
  for (const Row& row : answer.rows) {
    const auto match = std::ranges::find_if(missing, [&](const Json& wanted) { return is_match(row, wanted); });
    match == missing.end() ? unexpected.push_back(as_json(row)) : void(missing.erase(match));
  }
  std::vector<std::string> findings;
  if (!missing.empty()) findings.push_back(fmt::format("It lacks {}.", some_of(missing)));
  if (!unexpected.empty()) findings.push_back(fmt::format("It gives {}.", some_of(unexpected)));
  if (findings.empty() && !test["query"]["order_by"].is_blank()) {
    findings.emplace_back("It gives the rows in another order.");
  }
  if (!findings.empty()) fail_test(join(findings, " "), fmt::format("The columns are {}.", join(answer.columns, ", ")));
}

Caller caller_of(const Json& test) {
  Caller caller{.attributes = test["as"]["attributes"], .is_author = !test.find("as")};
  for (const Json& role : one_or_many(test["as"]["roles"])) caller.roles.push_back(role.text());
  return caller;
}

void answer_query(const Trial& trial, const Json& test, Answer& answer) {
  Json query = test["query"];
  check_keys(query, fmt::format("{} now", query_keys));
  query.set_unless_blank("now", test["now"]);
  const Caller caller = caller_of(test);
  Compilation compilation(*trial.snapshot.model, caller, query, trial.dialect);
  // Enough to show what was not expected.
  const std::int64_t row_cap = std::ssize(test["rows"].items()) + 1'000;
  execute(compilation, trial.engine, trial.snapshot, trial.warehouse, row_cap, answer, trial.options.supervision);
}

void run_test(const Trial& trial, const Json& test) {
  const std::string& wanted_error = test["error"].text();
  Answer answer;
  try {
    answer_query(trial, test, answer);
  } catch (const Error& error) {
    if (ends_the_run(error)) throw;
    if (error.code == wanted_error) return;
    fail_test(fmt::format("It is refused as {}{}. {}", error.code,
                          wanted_error.empty() ? "" : ", not as " + wanted_error, error.message),
              error.hint);
  }
  if (!wanted_error.empty()) {
    fail_test(fmt::format("It gives an answer, where it should be refused as {}.", wanted_error));
  }
  compare(answer, test);
}

}  // namespace

void run_tests(Trial& trial) {
  for (const Test& test : trial.model.tests) {
    if (test.fault) continue;
    trial.begin(fmt::format("the test {}", test.name), "tests");
    trial.attempt(test, [&] { run_test(trial, test.definition); });
  }
}

}  // namespace steelyard::check
