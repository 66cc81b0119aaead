#include "service/database/findings.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/text.h"
#include "knowledge/passages.h"
#include "service/answering.h"
#include "service/database/database.h"
#include "service/page.h"

namespace steelyard {
namespace {

constexpr std::int64_t usual_findings = 5;

/// `key` names the list, and `text_key` each passage's text in it.
Json search_files(knowledge::Genre genre, std::string_view key, std::string_view text_key, const Call& call) {
  const std::vector<std::string> paths = knowledge_paths(call.engine.options());
  const knowledge::Collection collection = knowledge::collect(paths, genre);
  std::vector<knowledge::Entry> entries;
  entries.reserve(collection.passages.size());
  for (const knowledge::Passage& passage : collection.passages) {
    entries.push_back({passage.title, passage.file, passage.text});
  }
  const auto card = [&](std::size_t i) {
    const knowledge::Passage& passage = collection.passages[i];
    return Json::object({{"file", passage.file}, {"line", passage.line}})
        .set_unless_blank("title", passage.title)
        .set(text_key, passage.text)
        .set_unless_blank("truncated", passage.is_cut);
  };
  Json response = findings(key, entries, card, call);

  std::vector<Warning> warnings = collection.warnings;
  if (entries.empty()) {
    warnings.push_back(
        {"no_knowledge", fmt::format("There are no {} to search. {}", key,
                                     paths.empty() ? "Name a folder of .md and .sql files with --knowledge."
                                                   : "The knowledge folders hold none.")});
  }
  add_notes(response, {}, warnings);
  return response;
}

}  // namespace

std::vector<std::string> knowledge_paths(const EngineOptions& options) {
  namespace fs = std::filesystem;
  if (!options.knowledge.empty()) return options.knowledge;
  for (const std::string& path : {options.model, options.connections}) {
    std::error_code ignored;
    const fs::path folder =
        (fs::is_directory(path, ignored) ? fs::path(path) : fs::path(path).parent_path()) / "knowledge";
    if (!path.empty() && fs::is_directory(folder, ignored)) return {folder};
  }
  return {};
}

Json findings(std::string_view key, std::span<const knowledge::Entry> entries,
              const std::function<Json(std::size_t)>& card, const Call& call) {
  const std::int64_t most = call.count("top_n", 1).value_or(usual_findings);
  const std::vector<std::size_t> found = knowledge::rank(entries, call.text("query_text"));
  const Json page = Json::object({{"limit", most}});
  Json response =
      with_page(Json::object(), key, found.size(), [&](std::size_t i) { return card(found[i]); }, call.with(page));
  response.erase("next_offset");
  return response;
}

Json search_metrics(const Call& call) {
  std::vector<const Metric*> metrics;
  const std::shared_ptr<const Snapshot> snapshot = call.engine.has_model() ? call.engine.snapshot() : nullptr;
  if (snapshot) {
    const Access access(*snapshot->model, call.caller);
    for (const MetricId id : ids<MetricId>(access.model.metrics.size())) {
      if (access.sees(id)) metrics.push_back(&access.model[id]);
    }
  }
  // One that a role is given may be defined over fields that it is not.
  const bool shows_definitions = !is_under_policy(call.engine, call.caller);
  const auto definition = [&](const Metric& metric) { return shows_definitions ? metric.definition : ""; };
  std::vector<knowledge::Entry> entries;
  entries.reserve(metrics.size());
  for (const Metric* metric : metrics) {
    entries.push_back(
        {fmt::format("{} {}", metric->name, join(metric->ai.synonyms, " ")), std::string(metric->description),
         fmt::format("{} {} {}", definition(*metric), metric->ai.instructions, join(metric->ai.examples, " "))});
  }
  const auto card = [&](std::size_t i) {
    return Json::object({{"name", metrics[i]->name}})
        .set_unless_blank("description", metrics[i]->description)
        .set_unless_blank("synonyms", list_of(metrics[i]->ai.synonyms))
        .set_unless_blank("definition", definition(*metrics[i]));
  };
  Json response = findings("metrics", entries, card, call);
  if (!snapshot) add_notes(response, {}, {{"no_knowledge", "No model is loaded, so no metric is defined."}});
  return response;
}

Json search_reference_sql(const Call& call) {
  return search_files(knowledge::Genre::Sql, "queries", "sql", call);
}

Json search_document(const Call& call) {
  return search_files(knowledge::Genre::Markdown, "passages", "text", call);
}

}  // namespace steelyard
