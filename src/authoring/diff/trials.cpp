#include "authoring/diff/trials.h"

#include <fmt/format.h>

namespace steelyard {

Json simplest_query(const Model& model, std::string_view metric, const sql::Dialect& dialect) {
  Json alone = with_item({}, "metrics", metric);
  const std::optional<Error> refusal = refusal_of(model, alone, dialect);
  if (!refusal) return alone;
  std::vector<std::string> groups = refusal->candidates;
  for (const std::string_view grain : grain_names) groups.push_back(fmt::format("metric_time:{}", grain));
  for (const std::string& group : groups) {
    if (Json query = with_item(alone, "group_by", group); !refusal_of(model, query, dialect)) return query;
  }
  return {};
}

bool Trials::attempt(const Json& query) {
  if (refusal_of(before_, query, dialect_)) return false;
  const std::optional<Error> refusal = refusal_of(after_, query, dialect_);
  if (refusal) changes_.add_breakage(query, *refusal);
  return !refusal;
}

}  // namespace steelyard
