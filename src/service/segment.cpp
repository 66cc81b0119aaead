// `segment`: validates, explains or previews a named set.
#include <fmt/format.h>

#include "model/inspection.h"
#include "plan/explain.h"
#include "query/lookup.h"
#include "query/selection.h"
#include "service/answering.h"
#include "service/guided.h"

namespace steelyard {
namespace {

enum class Action : std::uint8_t { Explain, Validate, Preview };

constexpr std::int64_t previewed_rows = 10;

const Segment& segment_of(const Call& call, const Access& access) {
  return segment_named(access, call.text("segment_id"));
}

BoundQuery members(const Call& call, const Access& access, sql::Builder& build) {
  const Segment& segment = segment_of(call, access);
  Query query = read_query(call.arguments);
  query.segments = {segment.name};
  if (access.model[segment.dataset].fields.empty()) {
    throw Error("invalid_query", fmt::format("'{}' has no fields to show.", access.model[segment.dataset].name));
  }
  return bind_selection(std::move(query), access.model[segment.dataset].name, access, build);
}

void add_preview(Json& response, const Call& call, const std::shared_ptr<const Snapshot>& snapshot) {
  Call quiet = call;
  quiet.rows = nullptr;
  const auto count = [&](const Access& access, sql::Builder& build) {
    BoundQuery query = members(call, access, build);
    query.metrics = {
        {"members", measure(query.rows_of.value_or(DatasetId{}), build.call("COUNT", {build.keyword("*")}), build)}};
    query.groups.clear();
    query.lists_records = false;
    return query;
  };
  const auto first = [&](const Access& access, sql::Builder& build) {
    BoundQuery query = members(call, access, build);
    query.limit = previewed_rows;
    return query;
  };
  response.set("members", Compiled(quiet, snapshot, count).result()["rows"].items().at(0).items().at(0));
  const Json shown = Compiled(quiet, snapshot, first).result();
  for (const std::string_view key : {"assumptions", "warnings", "columns", "rows"}) {
    response.set_unless_blank(key, shown[key]);
  }
}

Json describe_segment(const Call& call, bool may_run) {
  const auto action = static_cast<Action>(call.choice("action", {"explain", "validate", "preview"}));
  const Compiled compiled(call, call.engine.snapshot(),
                          [&](const Access& access, sql::Builder& build) { return members(call, access, build); });
  const Context& context = compiled.compilation.context();
  const Segment& segment = segment_of(call, context.access);
  const std::string sql = compiled.compilation.sql(sql::Layout::OneLine);

  Json response = Json::object({{"segment", segment.name},
                                {"dataset", context.model[segment.dataset].name},
                                {"definition", segment.definition}});
  const Verbosity verbosity = verbosity_of(call);
  if (verbosity >= Verbosity::Summary) response.set_unless_blank("description", segment.description);
  if (verbosity >= Verbosity::Compact) response.set_unless_blank("synonyms", list_of(segment.ai.synonyms));
  if (action == Action::Explain || verbosity == Verbosity::Full) {
    response.set("plan", explain(compiled.compilation.planning(), compiled.compilation.dialect())["plan"])
        .set("sql", sql);
  }
  if (action == Action::Validate) response.set("valid", true);
  if (action != Action::Preview) return response;
  if (!may_run) return compiled.rehearse();
  add_preview(response, call, compiled.snapshot);
  return response;
}

}  // namespace

Json segment(const Call& call) {
  return describe_segment(call, true);
}

Json rehearse_segment(const Call& call) {
  return describe_segment(call, false);
}

}  // namespace steelyard
