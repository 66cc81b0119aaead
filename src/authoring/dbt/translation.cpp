#include "authoring/dbt/translation.h"

#include <algorithm>

#include "authoring/dbt/metrics.h"
#include "authoring/simplest_query.h"
#include "base/text.h"

namespace steelyard::dbt {
namespace {

/// Gathers metrics with all that they need, and each object once.
class Assembly {
 public:
  Assembly(const Project& project, Metrics& metrics, Translation tables)
      : translation(std::move(tables)), project_(project), metrics_(metrics) {
    for (const Metric& metric : project.metrics) {
      if (metric.is_private) continue;
      const std::string& reason = metrics.translate(metric).reason;
      if (reason.empty()) {
        take(metric);
      } else {
        translation.remarks.left_out.push_back({"metric", metric.name, reason});
      }
    }
  }

  Translation translation;
  /// Each after those that it needs.
  std::vector<std::string> names;

 private:
  void take(const Metric& metric) {
    if (!seen_.insert(metric.name).second) return;
    const Translated& translated = metrics_.translate(metric);
    for (const std::string& name : translated.needs) take(project_.metric(name));
    names.push_back(metric.name);
    for (const ModelObject& object : translated.objects) {
      if (seen_.insert(object.identity()).second) translation.objects.push_back(object);
    }
    for (const Remark& remark : translated.remarks.differences) {
      if (seen_.insert(remark.name + remark.text).second) translation.remarks.differences.push_back(remark);
    }
  }

  const Project& project_;
  Metrics& metrics_;
  std::set<std::string> seen_;
};

/// Why the model can't answer the metric; empty if it can.
std::string fault_of(const std::string& name, const Model& model, const sql::Dialect& dialect) {
  // A fault ends with its line, in a text that nobody has.
  if (const auto& fault = model[model.metrics_by_name.at(name)].fault) {
    return fault->message.substr(0, fault->message.rfind(" ("));
  }
  try {
    simplest_query(model, name, dialect);
    return {};
  } catch (const Error& refusal) {
    return refusal.message;
  }
}

void note_schemas(const Project& project, const Schemas& schemas, Remarks& remarks) {
  std::set<std::string> unmapped;
  for (const Table& table : project.tables) {
    if (!schemas.contains(table.schema)) unmapped.insert(table.schema);
  }
  if (unmapped.size() < 2) return;
  remarks.differences.push_back({"schemas", join(unmapped, ", "),
                                 "Their tables are all looked for in the connection's schema. For one that is "
                                 "elsewhere, pass --schema THEIRS=OURS."});
}

}  // namespace

Translation translate(const Project& project, std::string_view dialect, const Schemas& schemas) {
  const WarehouseSql sql(dialect);
  Remarks remarks{project.left_out};
  note_schemas(project, schemas, remarks);
  const Tables tables(project, sql, schemas, remarks);

  std::map<std::string, std::string> refused;
  while (true) {
    Metrics metrics(project, tables, sql, refused);
    Assembly assembly(project, metrics, {tables.objects(), remarks});
    const ModelFile file{.text = document_of("trial", assembly.translation.objects).dump()};
    const std::shared_ptr<const Snapshot> trial = snapshot_of(read_models({&file, 1}), "The imported model");
    std::set<std::string> failing;
    for (const std::string& name : assembly.names) {
      // One that only inherits a fault gets a better reason in the next round.
      const auto is_failing = [&](const std::string& other) { return failing.contains(other); };
      const bool inherits = std::ranges::any_of(metrics.translate(project.metric(name)).needs, is_failing);
      const std::string fault = inherits ? "" : fault_of(name, *trial->model, sql::dialect_named(dialect));
      if (!fault.empty()) refused[name] = fault;
      if (inherits || !fault.empty()) failing.insert(name);
    }
    if (failing.empty()) return std::move(assembly.translation);
  }
}

}  // namespace steelyard::dbt
