// A graph of diamonds has exponentially many paths, so the search never lists them all. At each fork it takes only
// branches that can still reach the target and still beat the best path so far, and it stops at ten.
#include "model/paths.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace steelyard {
namespace {

constexpr std::size_t max_paths = 10;
/// Only `via` lists and defaults that contradict themselves at many forks come near this.
constexpr std::size_t max_forks = 20'000;
constexpr std::int64_t via_weight = 1 << 20;
constexpr std::int64_t unreachable = -1;

enum class Kind : std::uint8_t { Up, Down, DownThenUp };

class Search {
 public:
  Search(const Model& model, const PathRequest& request, bool weighs_preferences)
      : model_(model), request_(request), weighs_(weighs_preferences), on_path_(model.datasets.size()) {}

  std::vector<Path> run() {
    for (const Kind kind : {Kind::Up, Kind::Down, Kind::DownThenUp}) {
      if (!found_.empty() || (request_.up_only && kind != Kind::Up)) break;
      kind_ = kind;
      extend(request_.from, 0);
    }
    return std::move(found_);
  }

 private:
  struct Branch {
    Step step;
    /// No path along it scores more.
    std::int64_t ceiling;
  };

  void extend(DatasetId at, std::int64_t score) {
    if (at == request_.to) {
      record(score);
      return;
    }
    on_path_[std::to_underlying(at)] = true;
    for (const auto& [step, ceiling] : branches(at, score)) {
      if (ceiling < best_ || (ceiling == best_ && found_.size() == max_paths)) break;
      path_.push_back(step);
      extend(step.target(model_), score + weight(step));
      path_.pop_back();
    }
    on_path_[std::to_underlying(at)] = false;
  }

  void record(std::int64_t score) {
    if (score < best_) return;
    if (score > best_) found_.clear();
    best_ = score;
    if (found_.size() < max_paths) found_.push_back(path_);
  }

  /// The most promising first.
  std::vector<Branch> branches(DatasetId at, std::int64_t score) {
    std::vector<Branch> open;
    const bool has_turned = !path_.empty() && path_.back().is_up;
    for_each_step(at, has_turned, [&](Step step) {
      if (kind_ != Kind::DownThenUp || !step.is_up || !path_.empty()) open.push_back({step, INT64_MAX});
    });
    if (open.size() < 2) return open;
    if (++forks_ > max_forks) {
      throw Error("ambiguous_join_path",
                  fmt::format("There are too many paths from '{}' to '{}' to choose among.", model_[request_.from].name,
                              model_[request_.to].name),
                  "Put the relationships of just one path in `via`.");
    }
    gains_.clear();
    for (Branch& branch : open) {
      const std::int64_t rest = most_to_gain(branch.step);
      branch.ceiling = rest == unreachable ? unreachable : score + weight(branch.step) + rest;
    }
    std::erase_if(open, [](const Branch& branch) { return branch.ceiling == unreachable; });
    std::ranges::stable_sort(open, std::greater(), &Branch::ceiling);
    return open;
  }

  void for_each_step(DatasetId at, bool has_turned, auto&& visit) const {
    const auto offer = [&](Step step) {
      const DatasetId target = step.target(model_);
      const bool breaks_role = target == request_.to && request_.role && step.relationship != *request_.role;
      if (!on_path_[std::to_underlying(target)] && !breaks_role) visit(step);
    };
    if (kind_ != Kind::Down) {
      for (const RelationshipId relationship : model_[at].up) offer({relationship, true});
    }
    if (kind_ != Kind::Up && !has_turned) {
      for (const RelationshipId relationship : model_[at].down) offer({relationship, false});
    }
  }

  /// A bound on what the rest of a path after `first` can score, or `unreachable`. It follows walks, which unlike
  /// paths may meet a dataset twice; but where a walk arrives, cutting out its loops leaves a path that does.
  std::int64_t most_to_gain(Step first) {
    const DatasetId start = first.target(model_);
    if (start == request_.to) return 0;
    if (model_[start].up.empty() && first.is_up) return unreachable;
    // What one branch of a fork has learnt holds for the next, unless a cycle cut it short.
    if (gains_.empty() || met_cycle_) gains_.assign(2 * model_.datasets.size(), unvisited);
    met_cycle_ = false;
    const std::int64_t gain = gain_from(start, first.is_up);
    if (gain == unreachable || !met_cycle_ || !has_preferences()) return gain;
    // Around a cycle the recursion misses some walks, so nothing short of every preference is a safe bound.
    return gain + via_weight * (std::ssize(request_.via) + 1);
  }

  std::int64_t gain_from(DatasetId at, bool has_turned) {
    if (at == request_.to) return 0;
    std::int64_t& known = gains_[2 * std::to_underlying(at) + (has_turned ? 1 : 0)];
    if (known == in_progress) met_cycle_ = true;
    if (known != unvisited) return std::max(known, unreachable);
    known = in_progress;
    std::int64_t best = unreachable;
    for_each_step(at, has_turned, [&](Step step) {
      const std::int64_t rest = gain_from(step.target(model_), step.is_up);
      if (rest != unreachable) best = std::max(best, weight(step) + rest);
    });
    return known = best;
  }

  std::int64_t weight(Step step) const {
    if (!weighs_) return 0;
    return (std::ranges::contains(request_.via, step.relationship) ? via_weight : 0) +
           (model_[step.relationship].is_default ? 1 : 0);
  }

  bool has_preferences() const {
    return weighs_ && (!request_.via.empty() || std::ranges::any_of(model_.relationships, &Relationship::is_default));
  }

  static constexpr std::int64_t unvisited = -2;
  static constexpr std::int64_t in_progress = -3;

  const Model& model_;
  const PathRequest& request_;
  bool weighs_;
  Kind kind_ = Kind::Up;
  std::vector<bool> on_path_;
  Path path_;
  std::vector<Path> found_;
  std::int64_t best_ = 0;
  std::size_t forks_ = 0;
  /// For each dataset, before and after the path has turned upward.
  std::vector<std::int64_t> gains_;
  bool met_cycle_ = false;
};

std::vector<Path> search(const Model& model, PathRequest request, bool weighs_preferences) {
  // A self-relationship is one more step, once its dataset is reached.
  std::optional<Step> self_step;
  if (request.role && model[*request.role].from == model[*request.role].to) {
    self_step = Step{*request.role, true};
    request.role.reset();
  }
  if (request.role && request.from == request.to) return {};
  std::vector<Path> paths =
      request.from == request.to ? std::vector<Path>(1) : Search(model, request, weighs_preferences).run();
  if (self_step) {
    for (Path& path : paths) path.push_back(*self_step);
  }
  return paths;
}

}  // namespace

std::vector<Path> best_paths(const Model& model, const PathRequest& request) {
  return search(model, request, true);
}

std::vector<Path> candidate_paths(const Model& model, const PathRequest& request) {
  return search(model, request, false);
}

Path find_path(const Model& model, const PathRequest& request) {
  if (request.from == request.to && !request.role) return {};
  std::vector<Path> paths = best_paths(model, request);
  if (paths.size() == 1) return std::move(paths.front());

  const std::string ends = fmt::format("from '{}' to '{}'", model[request.from].name, model[request.to].name);
  if (paths.empty()) {
    const std::string ending = request.role ? fmt::format(" that ends with '{}'", model[*request.role].name) : "";
    throw Error("no_join_path",
                fmt::format("There is no {}path {}{}.", request.up_only ? "many-to-one " : "", ends, ending));
  }
  std::vector<std::string> candidates;
  candidates.reserve(paths.size());
  for (const Path& path : paths) candidates.push_back(describe(model, path));
  throw Error("ambiguous_join_path", fmt::format("There are several paths {}, and they mean different things.", ends))
      .with_candidates(std::move(candidates));
}

std::string describe(const Model& model, const Path& path) {
  Texts names;
  for (const Step step : path) names.push_back(model[step.relationship].name);
  return join(names, path_separator);
}

}  // namespace steelyard
