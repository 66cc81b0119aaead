// Reads the model's own tests. Their queries are bound only when they are run, since one may expect an error.
#include <fmt/format.h>

#include "model/draft.h"

namespace steelyard {
namespace {

void check_expectation(const Json& test) {
  const Json& rows = test["rows"];
  if (rows.is_null() == test["error"].is_null()) {
    throw Error("missing_key", "It needs `rows` or `error`, and only one of them.").at_line(test.line());
  }
  const auto is_row = [](const Json& row) { return row.is_array(); };
  if (!rows.is_null() && (!rows.is_array() || !std::ranges::all_of(rows.items(), is_row))) {
    refuse_setting(rows, "rows", "a list of lists, such as [[east, 340], [west, 110]]");
  }
  if (rows.is_null() && !test["error"].is_string()) refuse_setting(test["error"], "error", "an error's code");
  const Json* tolerance = test.find("tolerance");
  if (tolerance && (!tolerance->is_number() || tolerance->text().starts_with('-'))) {
    refuse_setting(*tolerance, "tolerance", "a number, 0 or more");
  }
}

void define_test(Draft& draft, Test& test, const Json& node) {
  if (!node.is_object()) refuse_kind(node, "A test", "an object with `name`, `query`, and `rows` or `error`");
  test.name = draft.text(required(node, "name"), "name");
  check_keys(node, "name description query now as rows error tolerance", "invalid_extension");
  if (!required(node, "query").is_object()) refuse_setting(node["query"], "query", "an object");
  if (const Json* caller = node.find("as")) {
    if (!caller->is_object()) refuse_setting(*caller, "as", "an object with `roles` or `attributes`");
    check_keys(*caller, "roles attributes", "invalid_extension");
    draft.texts((*caller)["roles"], "roles");
  }
  check_expectation(node);
  test.definition = node;
}

}  // namespace

void define_tests(Draft& draft, std::span<const ModelPart> parts) {
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const Json& node : one_or_many(draft.parts[part].settings["tests"])) {
      Test& test = draft.model.tests.emplace_back();
      test.noun = "test";
      test.file = draft.build.keep(parts[part].file);
      test.line = node.line();
      draft.guard(test, [&] { define_test(draft, test, node); });
    }
  }
}

}  // namespace steelyard
