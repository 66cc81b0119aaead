// The architect's tools that only look.
#include <fmt/format.h>

#include "authoring/check.h"
#include "authoring/diff/numbers.h"
#include "authoring/diff/report.h"
#include "authoring/table_report.h"
#include "base/arguments.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "service/architect/architect.h"
#include "service/page.h"

namespace steelyard {
namespace {

constexpr std::size_t most_changes_for_agents = 40;

void require_unrestricted(const Model& model, const Caller& caller) {
  if (Access(model, caller).is_restricted()) {
    throw Error("forbidden", "The model's files keep something from this caller, so it can't work on them.");
  }
}

/// `response` with its list `key` cut to a page.
Json paged(Json response, std::string_view key, const Call& call) {
  const Json list = response[key];
  response.erase(key);
  return with_page(std::move(response), key, list.items().size(), [&](std::size_t i) { return list.items()[i]; }, call);
}

Json object_json(const ModelObject& object) {
  Json json = Json::object({{"kind", object.kind}, {"name", object.name}});
  json.set_unless_blank("definition", object.definition).set_unless_blank("settings", object.settings);
  return json.set("at", fmt::format("{}:{}", object.file, object.line));
}

}  // namespace

ModelFolder folder_of(const Call& call) {
  if (call.engine.options().model.empty()) refuse_missing_model();
  return ModelFolder(call.engine.options().model);
}

ModelVersion model_on_disk(const Call& call) {
  ModelVersion version(folder_of(call).read(), call.engine.options().model_name);
  require_unrestricted(version.model(), call.caller);
  return version;
}

std::string kind_in(const Json& arguments) {
  const std::string_view kind = text_argument(arguments["kind"], "kind");
  if (kind.empty() || has_word(object_kinds, kind)) return std::string(kind);
  throw Error("invalid_query", fmt::format("'{}' is no kind of object.", excerpt(kind)))
      .with_candidates(Suggestions(kind, split(object_kinds, " ")).candidates());
}

Json read_model(const Call& call) {
  const ModelVersion version = model_on_disk(call);
  const std::string kind = kind_in(call.arguments);
  const std::string_view name = call.text("name");
  if (kind.empty() && !name.empty()) throw Error("invalid_query", "With `name`, read_model needs `kind` too.");

  const std::string wanted = name.empty() ? "" : version.text.object(kind, name).identity();
  std::vector<ModelObject> objects = version.text.objects();
  std::erase_if(objects, [&](const ModelObject& one) {
    if (name.empty()) return !kind.empty() && one.kind != kind;
    return one.identity() != wanted && !(kind == "dataset" && fold(one.name).starts_with(fold(name) + '.'));
  });
  Json response = Json::object({{"revision", revision_of(version.files)}});
  if (has_error(version.snapshot->issues)) response.set("valid", false);
  return with_page(
      std::move(response), "objects", objects.size(), [&](std::size_t i) { return object_json(objects[i]); }, call);
}

Json profile_table(const Call& call) {
  const std::string_view table = call.text("table_name");
  Survey survey(call.engine, call.warehouse(), call.supervision);
  return paged(table_report(table, survey), "columns", call);
}

Json check_model(const Call& call) {
  const Reading reading = read_models(folder_of(call).read(), call.engine.options().model_name);
  for (const auto& model : reading.models) require_unrestricted(*model, call.caller);
  const CheckOptions options{.connection = std::string(call.text("connection")),
                             .schema_only = call.flag("schema_only"),
                             .supervision = call.supervision};
  CheckReport report = check_models(reading, call.engine, options);
  std::ranges::stable_partition(report.issues, &Issue::is_error);
  return paged(report.to_json(), "issues", call);
}

Json diff_model(const Call& call) {
  const std::string_view given = call.text("base");
  const std::string base(given.empty() ? "HEAD" : given);
  const ModelVersion after = model_on_disk(call);
  const std::optional<ModelVersion> before = version_if_any(files_at_commit(folder_of(call), base), after.model().name);
  Changes changes = before ? changes_between(*before, after) : changes_from_nothing(after);
  if (call.flag("execute") && before) {
    add_numbers(changes, *before, after, {call.engine, call.warehouse(), call.caller, call.supervision});
  }
  return changes_as_json(changes, base, call.bounds.max_chars ? most_changes_for_agents : SIZE_MAX);
}

}  // namespace steelyard
