#include "authoring/diff/version.h"

#include <fmt/format.h>

#include "base/number_text.h"
#include "base/process.h"
#include "base/text.h"
#include "engine/model_files.h"

namespace steelyard {
namespace {

[[noreturn]] void refuse_base(std::string_view ref, std::string_view why) {
  throw Error("unknown_base", fmt::format("Can't read the model at '{}': {}", excerpt(ref), excerpt(why, 300)),
              "Give a branch, a tag or a commit that this clone has. A shallow one must fetch it first.");
}

std::string ask_git(const ModelFolder& folder, std::string_view ref, std::vector<std::string> words,
                    std::string_view input = {}) {
  words.insert(words.begin(), "git");
  RunOutcome outcome = run_program({std::move(words), harmless_variables(), folder.folder()}, {.input = input});
  if (outcome.is_truncated) refuse_base(ref, "its files are too large.");
  if (!outcome.succeeded()) {
    refuse_base(ref, outcome.errors.empty() ? "git knows no such commit." : trim(outcome.errors));
  }
  return std::move(outcome.output);
}

/// Takes one answer of `git cat-file --batch` off `answers`: "ID blob SIZE", the bytes, and a line break.
std::optional<std::string_view> take_blob(std::string_view& answers) {
  const std::string_view header = answers.substr(0, answers.find('\n'));
  const std::vector<std::string_view> words = split(header, " ");
  if (words.size() != 3 || words[1] != "blob") return std::nullopt;
  const std::string_view blob = answers.substr(header.size() + 1, number_in<std::size_t>(words[2]).value_or(0));
  answers.remove_prefix(header.size() + blob.size() + 2);
  return blob;
}

}  // namespace

ModelVersion::ModelVersion(const std::vector<ModelFile>& all_files, Reading reading)
    : snapshot(snapshot_of(std::move(reading), "The folder")),
      text(all_files, snapshot->model->name),
      files(text.files()) {}

std::optional<ModelVersion> version_if_any(const std::vector<ModelFile>& files, std::string_view model_name) {
  Reading reading = read_models(files);
  const auto is_absence = [](const Issue& issue) { return issue.code == "not_a_model"; };
  if (reading.models.empty() && std::ranges::all_of(reading.issues, is_absence)) return std::nullopt;
  // The only model is the one, even if it has been renamed since.
  return reading.models.size() > 1 ? ModelVersion(files, model_name) : ModelVersion(files, std::move(reading));
}

std::vector<ModelFile> files_at_commit(const ModelFolder& folder, const std::string& ref) {
  if (ref.empty() || ref.starts_with('-') || ref.contains('\0')) refuse_base(ref, "that is no name of a commit.");
  const std::string commit(trim(ask_git(folder, ref, {"rev-parse", "--verify", "--quiet", ref + "^{commit}"})));
  const std::string listing = ask_git(folder, ref, {"ls-tree", "-r", "-z", "--name-only", commit});

  std::vector<ModelFile> files;
  std::string requests;
  for (const std::string_view path : split(listing, std::string_view("\0", 1))) {
    if (folder.only_file().empty() ? !is_model_path(std::string(path)) : path != folder.only_file()) continue;
    files.push_back({std::string(path)});
    requests += fmt::format("{}:./{}\n", commit, path);
  }
  const std::string output = ask_git(folder, ref, {"cat-file", "--batch", "--follow-symlinks"}, requests);
  std::string_view answers = output;
  for (ModelFile& file : files) {
    const std::optional<std::string_view> text = take_blob(answers);
    if (!text) refuse_base(ref, fmt::format("{} leads to no file of that commit.", file.path));
    file.text = *text;
  }
  return files;
}

}  // namespace steelyard
