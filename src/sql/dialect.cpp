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
    {"sqlite", once<sqlite>},
    {"postgres", once<postgres>},
    {"redshift", once<redshift>},
    {"hologres", once<hologres>},
    {"gaussdb", once<gaussdb>},
    {"dws", once<dws>},
    {"mysql", once<mysql>},
    {"tidb", once<tidb>},
    {"starrocks", once<starrocks>},
    {"doris", once<doris>},
    {"clickhouse", once<clickhouse>},
    {"trino", once<trino>},
    {"snowflake", once<snowflake>},
    {"bigquery", once<bigquery>},
    {"databricks", once<databricks>},
    {"spark", once<spark>},
    {"oracle", once<oracle>},
});

}  // namespace

bool Circumstance::holds_for(const Expr& call) const {
  if (test) return test(call);
  // A field's declared type may differ from the one that it is cast to.
  const Type type = call.is("CAST") || call.is("TRY_CAST") ? call[1].type : call.type;
  return words.empty() || std::ranges::any_of(std::views::split(words, ' '), [&](const auto& letters) {
           const std::string_view word(letters);
           if (is_digit(word[0])) return word[0] - '0' == std::ssize(call.arguments);
           return word == name_of(type) || (call[0].kind == Expr::Kind::Keyword && word == call[0].text);
         });
}

void Dialect::differs(std::initializer_list<Difference> differences) {
  for (const Difference& difference : differences) differences_[difference.op.index()].push_back(difference);
}

void Dialect::refuses(std::initializer_list<Op> ops, Circumstance only) {
  for (const Op op : ops) differs({{op, refused, only}});
}

void Dialect::adapts(Rewrite adapter, std::initializer_list<Op> ops) {
  for (const Op op : ops) adapters_[op.index()].push_back(adapter);
}

const Expr& Dialect::adapted(const Expr& call, Builder& build) const {
  const Expr* result = &call;
  for (const Rewrite adapter : adapters_[call.op.index()]) result = adapter(*result, build);
  return *result;
}

const Difference* Dialect::difference_for(const Expr& call) const {
  for (const Difference& difference : std::views::reverse(differences_[call.op.index()])) {
    if (difference.only.holds_for(call)) return &difference;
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
