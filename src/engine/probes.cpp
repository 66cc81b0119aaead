#include "engine/probes.h"

#include <fmt/format.h>

#include "base/text.h"
#include "plan/probes.h"

namespace steelyard {
namespace {

struct FirstRow : RowSink {
  void begin(std::span<const Column> columns) override { type = columns.front().type; }
  bool row(std::span<const Cell> cells) override {
    for (const Cell& cell : cells) values.push_back(excerpt(cell.text));
    return false;
  }

  Type type = Type::Unknown;
  std::vector<std::string> values;
};

/// Those of the key's fields that are plain columns.
Texts columns_of(const Key& key, const Model& model) {
  Texts columns;
  for (const FieldId field : key) {
    if (model[field].expr->kind == sql::Expr::Kind::Column) columns.push_back(model[field].expr->text);
  }
  return columns;
}

[[noreturn]] void refuse_duplicate(const KeyClaim& claim, std::vector<std::string> row, const Access& access) {
  const Model& model = access.model;
  Texts names;
  for (const FieldId field : *claim.key) names.push_back(model[field].name);
  const bool may_show =
      !access.is_restricted() && std::ranges::all_of(*claim.key, [&](FieldId id) { return access.sees(id); });
  const std::string count = std::move(row.back());
  row.pop_back();
  const std::string value = fmt::format("({}) = ({})", join(names, ", "), join(row, ", "));
  const std::string example = !may_show        ? ""
                              : claim.validity ? ": the intervals of " + value + " overlap"
                                               : fmt::format(": {} rows have {}", count, value);
  throw Error("key_not_unique", fmt::format("A key of '{}' is not unique{}.", model[claim.dataset].name, example),
              "A join on it would inflate the numbers. No change to the query helps: mend the data or the model.");
}

}  // namespace

Type probed_type(FieldId field, const Compilation& compilation, Session& session, const Snapshot& snapshot) {
  const Context& context = compilation.context();
  const std::string sql = sql::print(type_probe(field, context), compilation.dialect());
  return snapshot.column_types.answer(session.question(sql), [&] {
    FirstRow probe;
    session.run(sql, probe);
    return probe.type;
  });
}

void verify_keys(const Compilation& compilation, Session& session, const Snapshot& snapshot) {
  const Context& context = compilation.context();
  for (const KeyClaim& claim : compilation.planning().notes().keys) {
    const Dataset& dataset = context.model[claim.dataset];
    const std::string sql = sql::print(duplicate_finder(claim, context), compilation.dialect());
    snapshot.unique_keys.answer(session.question(sql), [&] {
      FirstRow duplicate;
      if (claim.validity || !session.enforces_key(dataset, columns_of(*claim.key, context.model))) {
        session.run(sql, duplicate);
      }
      if (!duplicate.values.empty()) refuse_duplicate(claim, std::move(duplicate.values), context.access);
      return std::monostate();
    });
  }
}

}  // namespace steelyard
