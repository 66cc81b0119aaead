#include "model/reader.h"

#include <fmt/format.h>

#include <array>
#include <deque>
#include <tuple>

#include "base/document.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "model/draft.h"
#include "sql/dialect.h"

namespace steelyard {
namespace {

constexpr std::size_t max_models = 1'000;
constexpr std::array<std::string_view, 6> telltale_keys = {"semantic_model", "ontology_mappings", "datasets",
                                                           "relationships",  "metrics",           "custom_extensions"};

bool has_model_lists(const Json& root) {
  return root.find("metrics") || root.find("relationships") || root.find("custom_extensions");
}

/// Collects the parts of each model from documents of any of Ossie's shapes, which only their keys tell apart.
class Gatherer {
 public:
  explicit Gatherer(std::vector<Issue>& issues) : issues_(issues) {}

  void add(const ModelFile& file, bool is_one_of_several) {
    // A folder may hold other YAML, which need not even parse.
    if (is_one_of_several && !may_hold_model(file.text)) return;
    try {
      for (Json& root : parse_yaml_or_json(file.text)) add_root(file.path, documents_.emplace_back(std::move(root)));
    } catch (const Error& error) {
      issues_.push_back({Issue::Severity::Error, error.code, error.message, error.hint, file.path, error.line});
    }
  }

  struct Gathered {
    std::string_view name;
    std::vector<ModelPart> parts;
  };
  std::vector<Gathered> models;

 private:
  void add_root(std::string_view file, const Json& root) {
    if (const Json* mappings = root.find("ontology_mappings")) {
      for (const Json& mapping : one_or_many(*mappings)) add_root(file, mapping);
    }
    if (const Json* listed = root.find("semantic_model")) {
      for (const Json& model : one_or_many(*listed)) add_part(file, model);
    } else if (is_model_part(root)) {
      add_part(file, root);
    } else if (has_model_lists(root)) {
      issues_.push_back({Issue::Severity::Warning, "not_a_model", "The file is skipped, since it names no model.",
                         "If it is a part of one, give it that model's `name`.", std::string(file), root.line()});
    }
  }

  void add_part(std::string_view file, const Json& part) {
    const std::string_view name = part["name"].text();
    if (!positions_.contains(name)) {
      if (models.size() == max_models) {
        throw Error("too_large", fmt::format("There are over {} models.", max_models), "Give each a folder of its own.")
            .at_line(part.line());
      }
      positions_.emplace(name, models.size());
      models.push_back({name});
    }
    models[positions_.at(name)].parts.push_back({file, &part});
  }

  std::vector<Issue>& issues_;
  std::deque<Json> documents_;
  NameMap<std::size_t> positions_;
};

void complete(Draft& draft, std::span<const ModelPart> parts) {
  declare(draft, parts);
  define_fields(draft);
  define_datasets(draft);
  define_relationships(draft);
  define_calendar(draft);
  define_metrics(draft);
  define_entities(draft);
  define_tests(draft, parts);
  define_rollups(draft);
}

std::shared_ptr<const Model> read_model(std::span<const ModelPart> parts, std::vector<Issue>& issues) {
  auto model = std::make_shared<Model>();
  Draft draft(*model, issues, {});
  complete(draft, parts);
  for (const std::string_view dialect : sql::dialect_names()) {
    if (!draft.dialects_passed_over.contains(dialect)) continue;
    auto variant = std::make_unique<Model>();
    Draft for_dialect(*variant, issues, dialect);
    complete(for_dialect, parts);
    model->variants.emplace_back(dialect, std::move(variant));
  }
  return model;
}

void keep_only(std::vector<Gatherer::Gathered>& models, std::string_view name) {
  Suggestions suggestions(name);
  for (const Gatherer::Gathered& model : models) suggestions.offer(model.name);
  std::erase_if(models, [&](const Gatherer::Gathered& model) { return !same_name(model.name, name); });
  if (models.empty()) throw suggestions.attach_to({"unknown_model", fmt::format("No model is named '{}'.", name)});
}

void sort_and_merge(std::vector<Issue>& issues) {
  std::ranges::sort(issues, {}, [](const Issue& issue) { return std::tie(issue.file, issue.line, issue.message); });
  issues.erase(std::ranges::unique(issues).begin(), issues.end());
}

}  // namespace

bool may_hold_model(std::string_view text) {
  return std::ranges::any_of(telltale_keys, [&](std::string_view key) { return text.contains(key); });
}

bool is_model_part(const Json& root) {
  return root.find("datasets") || (root.find("name") && has_model_lists(root));
}

Reading read_models(std::span<const ModelFile> files, std::string_view only_model) {
  Reading reading;
  Gatherer gatherer(reading.issues);
  for (const ModelFile& file : files) gatherer.add(file, files.size() > 1);
  // A file that can't be read might have held anything, a policy too.
  bool is_whole = !has_error(reading.issues);
  if (is_whole && gatherer.models.empty()) {
    reading.issues.push_back({Issue::Severity::Error, "not_a_model", "There is no Ossie model here.",
                              "A model has `name` and `datasets`, at the top or in a list under `semantic_model`.",
                              files.size() == 1 ? files[0].path : "", files.size() == 1 ? 1 : 0});
  } else if (is_whole && !only_model.empty()) {
    keep_only(gatherer.models, only_model);
  }
  try {
    for (const auto& model : gatherer.models) reading.models.push_back(read_model(model.parts, reading.issues));
  } catch (const Error& error) {
    reading.issues.push_back({Issue::Severity::Error, error.code, error.message, error.hint});
    is_whole = false;
  }
  if (!is_whole) reading.models.clear();
  sort_and_merge(reading.issues);
  return reading;
}

}  // namespace steelyard
