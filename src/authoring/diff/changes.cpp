#include "authoring/diff/changes.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "authoring/diff/impact.h"
#include "authoring/edits/splicing.h"
#include "base/arguments.h"
#include "base/document.h"
#include "base/text.h"
#include "query/query.h"

namespace steelyard {
namespace {

void add_differing_keys(const Json& before, const Json& after, std::vector<ObjectEdit::Key>& keys) {
  for (const Json::Member& member : after.members()) {
    if (!same_tree(before[member.key], member.value)) keys.push_back({member.key, before[member.key], member.value});
  }
  for (const Json::Member& member : before.members()) {
    if (!after.find(member.key)) keys.push_back({member.key, member.value, {}});
  }
}

std::vector<ObjectEdit> edits_between(const std::vector<ModelObject>& before, const std::vector<ModelObject>& after) {
  std::unordered_map<std::string, const ModelObject*> unmatched;
  for (const ModelObject& object : before) unmatched.emplace(object.identity(), &object);
  std::vector<ObjectEdit> edits;
  const ModelObject nothing;
  const auto add = [&](Edit::Action action, const ModelObject& old, const ModelObject& now) {
    const ModelObject& named = action == Edit::Action::Remove ? old : now;
    ObjectEdit edit{action, named.kind, named.name};
    add_differing_keys(old.definition, now.definition, edit.keys);
    add_differing_keys(old.settings, now.settings, edit.keys);
    if (action != Edit::Action::Change || !edit.keys.empty()) edits.push_back(std::move(edit));
  };
  for (const ModelObject& object : after) {
    const auto old = unmatched.extract(object.identity());
    add(old ? Edit::Action::Change : Edit::Action::Add, old ? *old.mapped() : nothing, object);
  }
  for (const ModelObject& object : before) {
    if (unmatched.contains(object.identity())) add(Edit::Action::Remove, object, nothing);
  }
  return edits;
}

std::vector<Json> entries_in(std::string_view text) {
  std::vector<Json> entries;
  const std::vector<std::string_view> lines = split(text, "\n");
  const auto is_json_line = [](std::string_view line) { return line.starts_with("{\"") && line.ends_with('}'); };
  if (!std::ranges::all_of(lines, is_json_line)) {
    for (const Json& document : parse_yaml_or_json(text)) entries.append_range(one_or_many(document));
    return entries;
  }
  for (const std::string_view line : lines) {
    try {
      entries.push_back(parse_json(line));
    } catch (Error& error) {
      error.line = 1 + static_cast<int>(std::count(text.begin(), text.begin() + (line.data() - text.data()), '\n'));
      throw;
    }
  }
  return entries;
}

/// Null where `entry` is a logged call that asked no query.
Json query_in(const Json& entry) {
  const Json& arguments = entry.find("outcome") ? entry["arguments"] : entry;
  const Json& query = arguments["query"].is_object() ? arguments["query"] : arguments;
  if (entry.find("outcome") && !has_word("run_query compile_sql explain_query execute", entry["operation"].text())) {
    return {};
  }
  if (!query.is_object()) refuse_argument(query, "query", "an object");
  if (!entry.find("outcome")) check_keys(query, query_keys);
  Json kept = query;
  std::erase_if(kept.members(), [](const Json::Member& member) { return !has_word(query_keys, member.key); });
  return kept;
}

}  // namespace

void Changes::add_breakage(const Json& query, const Error& error) {
  const auto is_alike = [&](const Breakage& other) { return other.error.message == error.message; };
  if (const auto alike = std::ranges::find_if(breakages, is_alike); alike != breakages.end()) {
    ++alike->others;
  } else {
    breakages.push_back({query, error});
  }
}

Changes changes_between(const ModelVersion& before, const ModelVersion& after, std::span<const Json> queries) {
  Changes changes{edits_between(before.text.objects(), after.text.objects())};
  if (changes.edits.empty()) return changes;
  std::vector<std::string_view> dialects = {""};
  for (const Model* model : {&before.model(), &after.model()}) {
    for (const auto& [dialect, variant] : model->variants) add_once(dialects, dialect);
  }
  for (const std::string_view dialect : dialects) add_impact(changes, before.model(), after.model(), dialect, queries);
  return changes;
}

Changes changes_from_nothing(const ModelVersion& after) {
  return {edits_between({}, after.text.objects())};
}

std::vector<Json> queries_in(std::string_view text) {
  std::vector<Json> queries;
  std::unordered_set<std::string> seen;
  for (const Json& entry : entries_in(text)) {
    if (entry.find("outcome") && entry["outcome"] != Json("ok")) continue;
    if (Json query = query_in(entry); !query.is_blank() && seen.insert(query.dump()).second) {
      queries.push_back(std::move(query));
    }
  }
  return queries;
}

}  // namespace steelyard
