#include "sql/dialect.h"

#include <fmt/format.h>

#include <ranges>

#include "base/names.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "sql/dialects/dialects.h"
#include "sql/vendors.h"

namespace steelyard::sql {
namespace {

/// A dialect is built when it is first used.
template <Dialect (*describe)()>
const Dialect& once() {
  static const Dialect dialect = describe();
  return dialect;
}

constexpr auto dialects = std::to_array<std::pair<std::string_view, const Dialect& (*)()>>({
    {"duckdb", once<duckdb>},
});

}  // namespace

void Dialect::differs(std::initializer_list<Difference> differences) {
  for (const Difference& difference : differences) differences_[difference.op.index()].push_back(difference);
}

const Spelling* Dialect::spelling_of(const Expr& call) const {
  for (const Difference& difference : std::views::reverse(differences_[call.op.index()])) {
    const std::string_view only_for = difference.only_for;
    if (only_for.empty() ||
        (is_digit(only_for[0]) ? only_for[0] - '0' == std::ssize(call.arguments) : only_for == call[0].text)) {
      return &difference.spelling;
    }
  }
  return nullptr;
}

const Dialect& dialect_named(std::string_view name) {
  for (const auto& [known, dialect] : dialects) {
    if (same_name(known, vendor_named(name).dialect)) return dialect();
  }
  throw Suggestions(name, dialect_names())
      .attach_to({"invalid_query", fmt::format("No SQL dialect is named '{}'.", excerpt(name))});
}

std::vector<std::string_view> dialect_names() {
  return std::views::keys(dialects) | std::ranges::to<std::vector>();
}

}  // namespace steelyard::sql
