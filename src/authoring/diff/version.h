// One version of a model: as it is on disk, as it was at a commit, or as an edit would make it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "authoring/edits/model_folder.h"
#include "authoring/edits/model_text.h"
#include "engine/engine.h"

namespace steelyard {

struct ModelVersion {
  /// Refuses files that give no model, or several where `model_name` is empty. The model may have faults.
  ModelVersion(const std::vector<ModelFile>& all_files, std::string_view model_name)
      : ModelVersion(all_files, read_models(all_files, model_name)) {}
  /// Of files that have been read already.
  ModelVersion(const std::vector<ModelFile>& all_files, Reading reading);

  const Model& model() const { return *snapshot->model; }

  std::shared_ptr<const Snapshot> snapshot;
  ModelText text;
  /// Only those that hold the model, so never the connections.
  std::vector<ModelFile> files;
};

/// Nothing where the files have no model at all, as before the commit that brought it.
std::optional<ModelVersion> version_if_any(const std::vector<ModelFile>& files, std::string_view model_name);

/// The files that `folder` had at a commit of the git repository around it. Refuses with `unknown_base`.
std::vector<ModelFile> files_at_commit(const ModelFolder& folder, const std::string& ref);

}  // namespace steelyard
