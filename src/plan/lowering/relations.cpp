#include "plan/lowering/relations.h"

#include "plan/lowering/tables.h"

namespace steelyard {
namespace {

/// The columns that `values` become in the table `alias`.
sql::ExprList as_columns(sql::ExprList values, std::string_view alias, const Texts& names, sql::Builder& build) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i]) values[i] = build.column(alias, {names[i]}, values[i]->type);
  }
  return values;
}

}  // namespace

ColumnNames distinct_names(const Texts& groups, Texts values, sql::Builder& build) {
  UniqueNames names;
  for (const std::string_view group : groups) names.claim(group, build);
  for (std::string_view& name : values) name = names.claim(name, build);
  return {groups, std::move(values)};
}

sql::Select to_select(Relation relation, const ColumnNames& names) {
  sql::Select& select = relation.select;
  select.columns.reserve(relation.groups.size() + relation.values.size());
  for (std::size_t i = 0; i < relation.groups.size(); ++i) {
    select.columns.push_back({relation.groups[i], names.groups[i]});
  }
  for (std::size_t i = 0; i < relation.values.size(); ++i) {
    if (relation.values[i]) select.columns.push_back({relation.values[i], names.values[i]});
  }
  if (relation.aggregates) select.grouped_columns = relation.groups.size();
  return std::move(select);
}

Stored store(Relation relation, std::string_view name, const ColumnNames& names, const Context& context) {
  sql::ExprList groups = relation.groups;
  sql::ExprList values = relation.values;
  const std::string_view cte = context.tables.define(name, to_select(std::move(relation), names));
  return {cte, as_columns(std::move(groups), cte, names.groups, context.build),
          as_columns(std::move(values), cte, names.values, context.build)};
}

Relation stack(std::vector<Relation> parts, const ColumnNames& names, sql::Builder& build) {
  constexpr std::string_view alias = "stacked";
  const sql::ExprList groups = parts.front().groups;
  sql::ExprList values(names.values.size());
  sql::Select all;
  for (Relation& part : parts) {
    part.values.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!values[i]) values[i] = part.values[i];
      if (!part.values[i]) part.values[i] = build.null();
    }
    if (&part == parts.data()) {
      all = to_select(std::move(part), names);
    } else {
      all.union_all.push_back(to_select(std::move(part), names));
    }
  }
  return {select_from({subquery(std::move(all), alias)}), as_columns(groups, alias, names.groups, build),
          as_columns(std::move(values), alias, names.values, build)};
}

Relation merge(std::vector<Relation> parts, const ColumnNames& names, sql::Builder& build) {
  Relation merged = stack(std::move(parts), names, build);
  for (const sql::Expr*& value : merged.values) value = build.call("MAX", {value});
  merged.aggregates = true;
  return merged;
}

void cross_join(sql::Select& select, sql::Table table) {
  select.joins.push_back({sql::Join::Kind::Cross, std::move(table)});
}

}  // namespace steelyard
