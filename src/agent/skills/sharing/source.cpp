#include "agent/skills/sharing/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "agent/skills/sharing/archive.h"
#include "agent/skills/sharing/marketplace.h"
#include "agent/skills/shelf.h"
#include "agent/skills/shipped.h"
#include "base/files.h"
#include "base/names.h"
#include "base/process.h"
#include "base/temporary_folder.h"
#include "base/text.h"
#include "base/variables.h"
#include "warehouse/uri.h"

namespace steelyard::skills {
namespace {

/// A folder of skills, or of one. The other sources that are not a marketplace are first made into such a folder.
class FolderSource : public Source {
 public:
  explicit FolderSource(fs::path folder) : folder_(std::move(folder)) {}

  std::vector<Listing> search(std::string_view words) override {
    std::vector<Listing> found;
    for (const Skill& skill : shelf().skills) {
      const std::string text = fold(fmt::format("{} {} {}", skill.name, skill.description, join(skill.tags, " ")));
      if (std::ranges::all_of(split(words, " "), [&](std::string_view word) { return text.contains(fold(word)); })) {
        found.push_back({skill.name, skill.version, skill.description});
      }
    }
    if (shelf().skills.empty() && !shelf().broken.empty()) throw Error(shelf().broken[0].second);
    return found;
  }

  Bundle fetch(std::string_view name, std::string_view version) override {
    const Skill& skill = shelf().named(name);
    if (!version.empty() && version != skill.version) {
      throw Error("unknown_skill",
                  fmt::format("The source has '{}' only {}.", skill.name,
                              skill.version.empty() ? "with no version" : "in version " + skill.version),
                  "For an older one in a git repository, name its tag: URL#TAG.");
    }
    return Bundle::of_folder(skill.folder);
  }

  void publish(const Bundle& bundle) override { put(bundle); }

 protected:
  /// Fills the folder, for a source that is not one itself.
  virtual void prepare() {
    if (!fs::is_directory(folder_)) {
      throw Error("unreadable_file", fmt::format("There is no folder {}.", folder_.string()));
    }
  }

  /// False where it is there already.
  bool put(const Bundle& bundle) {
    const Skill skill = bundle.skill();
    const Skill* old = shelf().find(skill.name);
    if (old && Bundle::of_folder(old->folder) == bundle) return false;
    if (old && old->version == skill.version) {
      throw Error("skill_exists", fmt::format("Other files are published as this version of '{}'.", skill.name),
                  "Give it a higher `version` in SKILL.md.");
    }
    const fs::path place =
        old ? old->folder : folder_ / (fs::is_directory(folder_ / "skills") ? "skills" : "") / skill.name;
    // What is replaced must be this skill and nothing else, and a link must not take the writing elsewhere.
    if (fs::exists(folder_ / skill_file) || (!old && fs::exists(place)) ||
        !lies_in(resolved(place), resolved(folder_))) {
      throw Error("skill_exists", fmt::format("The source has no free place for '{}'.", skill.name),
                  "Publish to a folder or a repository that holds a folder for each skill.");
    }
    bundle.replace(place);
    return true;
  }

  const fs::path& folder() const { return folder_; }

 private:
  const Shelf& shelf() {
    if (shelf_) return *shelf_;
    prepare();
    return shelf_.emplace(std::array{folder_.string()});
  }

  fs::path folder_;
  std::optional<Shelf> shelf_;
};

/// Its base class needs the temporary folder to exist first.
struct Scratch {
  TemporaryFolder scratch;
};

class UnpackedSource final : Scratch, public FolderSource {
 public:
  explicit UnpackedSource(std::string address)
      : FolderSource(scratch.path() / "skills"), address_(std::move(address)) {}

  void publish(const Bundle& /*bundle*/) override {
    throw Error("invalid_usage", fmt::format("Nothing can be published to {}.", address_),
                "Publish to a folder, a git repository or a marketplace.");
  }

 private:
  void prepare() override {
    Bundle bundle;
    if (address_ == shipped_address) {
      for (const auto& [path, content] : shipped_files()) bundle.add(path, {std::string(content)});
    } else {
      bundle = unpacked(read_file(address_, max_bundle_bytes));
    }
    bundle.replace(folder());
  }

  std::string address_;
};

class GitSource final : Scratch, public FolderSource {
 public:
  explicit GitSource(std::string_view address) : FolderSource(scratch.path() / "clone") {
    if (address.starts_with("git+")) address.remove_prefix(4);
    url_ = address.substr(0, address.find('#'));
    if (address.contains('#')) branch_ = address.substr(url_.size() + 1);
  }

  void publish(const Bundle& bundle) override {
    if (!put(bundle)) return;
    const Skill skill = bundle.skill();
    git({"add", "--all", "--force"}, folder());
    git({"commit", "--quiet", "--message", std::string(trim(fmt::format("Publish {} {}", skill.name, skill.version)))},
        folder());
    git({"push", "--quiet", "origin", "HEAD"}, folder());
  }

 private:
  void prepare() override {
    std::vector<std::string> words = {"clone", "--quiet", "--depth=1"};
    if (!branch_.empty()) words.push_back("--branch=" + branch_);
    words.insert(words.end(), {"--", url_, folder()});
    git(std::move(words), scratch.path());
  }

  /// It has the person's own settings and credential helpers, but no terminal, and no transport that runs a command.
  void git(std::vector<std::string> words, const fs::path& where) const {
    const std::string verb = words[0];
    words.insert(words.begin(), "git");
    Variables variables = own_variables();
    // Inside a git hook, these would point it at the person's own repository.
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) variables.erase(name);
    variables["GIT_TERMINAL_PROMPT"] = "0";
    variables["GIT_ALLOW_PROTOCOL"] = "file:git:http:https:ssh";
    const RunOutcome outcome = run_program({words, variables, where}, {.time_limit = std::chrono::minutes(5)});
    if (outcome.succeeded()) return;
    throw Error("git_failed",
                fmt::format("git {} failed for {}: {}", verb, url_,
                            outcome.status < 0 ? "It took over 5 minutes." : excerpt(trim(outcome.errors), 600)));
  }

  std::string url_;
  std::string branch_;
};

bool is_remote(std::string_view address) {
  return address.contains("://") || address.starts_with("git@");
}

bool is_repository(std::string_view address) {
  const std::string_view url = address.substr(0, address.find('#'));
  if (url.ends_with(".git") || url.ends_with(".git/") || url.starts_with("git+")) return true;
  if (!url.starts_with("http")) return is_remote(url);
  return std::ranges::contains(split("github.com gitlab.com bitbucket.org codeberg.org", " "),
                               uri_settings(url)["host"].text());
}

}  // namespace

bool is_address(std::string_view word) {
  const auto ends = [&](std::string_view ending) { return word.ends_with(ending); };
  return word.contains('/') || word.starts_with('.') || word.starts_with("git@") ||
         std::ranges::any_of(split(".git .tar .tar.gz .tgz .zip .skill", " "), ends);
}

std::string lasting_address(std::string_view address) {
  if (address == shipped_address) return std::string(address);
  if (!is_remote(address)) return resolved(path_from(fs::current_path(), std::string(address)));
  const Json parts = uri_settings(address);
  if (parts.find("password") || (parts.find("username") && address.contains("http"))) {
    throw Error("invalid_url", "The address holds a name or a password, which would be stored with the skill.",
                "Leave it to git's credential helper, or set STEELYARD_MARKETPLACE_TOKEN.");
  }
  while (address.ends_with('/')) address.remove_suffix(1);
  return std::string(address);
}

std::unique_ptr<Source> open_source(const std::string& address, const std::string& token) {
  if (is_repository(address)) return std::make_unique<GitSource>(address);
  if (is_remote(address)) return open_marketplace(address, token);
  if (address == shipped_address || fs::is_regular_file(address)) return std::make_unique<UnpackedSource>(address);
  return std::make_unique<FolderSource>(address);
}

}  // namespace steelyard::skills
