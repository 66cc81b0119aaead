#include "authoring/init.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "authoring/init/connections_file.h"
#include "authoring/init/sketch.h"
#include "authoring/yaml_writer.h"
#include "base/files.h"
#include "base/text.h"
#include "engine/model_files.h"

namespace steelyard {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_to_overwrite(const std::string& path, std::string_view what) {
  throw Error("already_exists", fmt::format("{} {}, and `init` overwrites nothing.", path, what),
              "Name another folder, or see the model with --dry-run.");
}

void require_no_model(const fs::path& folder, const fs::path& model_file) {
  if (fs::exists(fs::symlink_status(model_file))) refuse_to_overwrite(model_file, "exists");
  if (!fs::exists(folder)) return;
  if (!fs::is_directory(folder)) refuse_to_overwrite(folder, "is a file");
  if (!read_models(read_model_files(folder)).models.empty()) refuse_to_overwrite(folder, "holds a model");
}

/// Refuses one that says something else, since the model would then be run on other data than it was drawn from.
bool has_connections(const fs::path& folder, const Engine& engine, const std::string& wanted) {
  const std::string present = connections_beside(folder / "");
  if (present.empty()) return false;
  const EngineOptions& options = engine.options();
  const std::string& in_use = options.connections.empty() ? options.fallback_connections : options.connections;
  if ((options.database.empty() && fs::equivalent(present, in_use)) || read_file(present) == wanted) return true;
  refuse_to_overwrite(present, "exists, with other connections");
}

/// Fails where the file has come into being since it was looked for.
void create_file(const std::string& path, std::string_view content) {
  std::FILE* file = std::fopen(path.c_str(), "wbx");
  if (!file && errno == EEXIST) refuse_to_overwrite(path, "exists");
  if (file) {
    const bool is_written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
    if (std::fclose(file) == 0 && is_written) return;
  }
  const std::string cause = std::generic_category().message(errno);
  if (file) std::remove(path.c_str());
  throw Error("write_failed", fmt::format("Can't write {}: {}.", path, cause));
}

std::string model_name_of(const InitOptions& options) {
  const std::string name =
      join(words_in(fs::weakly_canonical(fs::absolute(options.folder) / "").parent_path().filename().string()), "_");
  return !options.name.empty() ? options.name : name.empty() ? "model" : name;
}

void require_valid(const std::string& text) {
  const ModelFile file{.text = text};
  for (const Issue& issue : read_models({&file, 1}).issues) {
    if (issue.is_error()) throw Error("internal_error", "The model that was drawn is not valid. " + issue.message);
  }
}

Json init_into(const fs::path& folder, const Engine& engine, const InitOptions& options) {
  const fs::path model_file = folder / "model.yaml";
  if (!options.is_dry_run) require_no_model(folder, model_file);
  Warehouse& warehouse = engine.warehouses().named(options.connection);
  const init::ConnectionsFile connections = init::connections_file_for(warehouse, folder);
  const bool writes_connections = !options.is_dry_run && !has_connections(folder, engine, connections.text);

  Survey survey(engine, warehouse, options.supervision, options.max_rows);
  init::Sketch sketch{survey, options};
  init::add_datasets(sketch, !warehouse.local_path().empty());
  init::find_keys(sketch);
  init::find_relationships(sketch);
  const Json document = init::document_of(sketch, model_name_of(options));
  const std::string text = yaml_document(document);
  require_valid(text);

  Json report = Json::object({{"model", document["name"]}});
  for (const std::string_view key : {"datasets", "relationships", "metrics"}) {
    report.set(key, document[key].items().size());
  }
  if (options.is_dry_run) {
    report.set("text", text);
  } else {
    fs::create_directories(folder);
    std::vector<std::string> files = {model_file};
    if (writes_connections) {
      create_file(files.emplace_back(folder / "connections.yaml"), connections.text);
      sketch.warnings.append_range(connections.warnings);
    }
    create_file(model_file, text);
    report.set("files", files);
  }
  Json warnings;
  for (const Warning& warning : sketch.warnings) warnings.push(warning.to_json());
  return report.set_unless_blank("guesses", sketch.guesses).set_unless_blank("warnings", std::move(warnings));
}

}  // namespace

Json init_model(const Engine& engine, const InitOptions& options) {
  try {
    return init_into(options.folder, engine, options);
  } catch (const fs::filesystem_error& failure) {
    throw Error("write_failed", fmt::format("Can't write to {}: {}.", options.folder, failure.code().message()));
  }
}

}  // namespace steelyard
