#include "authoring/table_report.h"

#include "authoring/table_profile.h"
#include "result/formats.h"

namespace steelyard {
namespace {

Json column_report(const ColumnProfile& column, const TableProfile& profile, const Survey& survey) {
  Json report = Json::object({{"name", column.name}});
  if (const std::string written = survey.expression_of(column.name); written != column.name) {
    report.set("expression", written);
  }
  report.set_unless_blank("datatype", name_of(column.type))
      .set_unless_blank("holds_time_as", name_of(column.stored_time))
      .set("nulls", column.nulls)
      .set("distinct", column.distinct)
      .set_unless_blank("unique_in_sample", profile.is_unique_in_sample(column))
      .set_unless_blank("looks_personal", column.looks_personal)
      .set_unless_blank("values", column.values);
  if (column.looks_personal || column.least.empty()) return report;
  return report.set("min", to_json({column.type, column.least})).set("max", to_json({column.type, column.greatest}));
}

}  // namespace

Json table_report(std::string_view name, Survey& survey) {
  const ListedTable& table = survey.table_named(name);
  const TableProfile profile = profile_of(table, survey);
  Json report = Json::object({{"table", survey.source_of(table)}, {"rows", profile.rows}});
  report.set_unless_blank("has_more_rows", profile.has_more_rows).set("sampled_rows", profile.sampled);
  const auto add = [&](std::string_view key, Json item) {
    if (!report.find(key)) report.set(key, Json::array());
    report.find(key)->push(std::move(item));
  };
  for (const Constraint& constraint : survey.constraints()) {
    if (constraint.schema != table.schema || constraint.table != table.name) continue;
    if (constraint.kind == Constraint::Kind::PrimaryKey) report.set("primary_key", constraint.columns);
    if (constraint.kind == Constraint::Kind::Unique) add("unique_keys", constraint.columns);
    if (constraint.kind != Constraint::Kind::ForeignKey) continue;
    add("foreign_keys", Json::object({{"columns", constraint.columns},
                                      {"to", survey.source_of({constraint.to_schema, constraint.to_table})}})
                            .set_unless_blank("to_columns", constraint.to_columns));
  }
  for (const Warning& warning : profile.warnings) add("warnings", warning.to_json());
  for (const ColumnProfile& column : profile.columns) add("columns", column_report(column, profile, survey));
  return report;
}

}  // namespace steelyard
