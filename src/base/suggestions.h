// Finds the names that someone probably meant.
#pragma once

#include <climits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/common_letters.h"
#include "base/error.h"

namespace steelyard {

/// Ranks the names that it is offered by how near they are to one that was written.
class Suggestions {
 public:
  /// What many spellings have before a dot, such as a dataset's name, read once for them all.
  struct Qualifier {
    std::string_view text;
    CommonLetters::Tally tally;
  };

  explicit Suggestions(std::string_view written);

  template <class Names>
  Suggestions(std::string_view written, const Names& names) : Suggestions(written) {
    for (const auto& name : names) offer(name);
  }

  void offer(std::string_view name) { offer(name, name); }
  /// Offers `name` under another spelling, such as a synonym.
  void offer(std::string_view name, std::string_view spelling) { offer(name, {}, spelling); }
  void offer(std::string_view name, const Qualifier& qualifier, std::string_view spelling);
  Qualifier qualifier(std::string_view text) const { return {text, common_.read({}, text)}; }

  /// Best first, ten at most.
  std::vector<std::string> near_ones() const;
  /// The near ones. Where there are none, a short list is given whole.
  std::vector<std::string> candidates() const;
  /// The one name that is a slip of the finger away, with no rival as near.
  std::optional<std::string> clear_favourite() const;

  /// `error` with the candidates and, given a clear favourite, the respelling of what was written.
  Error attach_to(Error error) const;

 private:
  struct Match {
    std::string name;
    int cost;
  };

  /// No more than `cost_of` gives, and far cheaper.
  int least_cost(const CommonLetters::Tally& tally) const;
  /// It may give up with any cost that does not beat `to_beat_`.
  int cost_of(std::string_view spelling) const;
  void keep(std::string_view name, int cost);

  std::string_view written_;
  std::u32string letters_;
  std::vector<std::u32string> words_;
  CommonLetters common_;
  /// The best so far, and one more than are shown, to tell that there were more.
  std::vector<Match> matches_;
  /// An offer that costs this much would change nothing.
  int to_beat_ = INT_MAX;
};

}  // namespace steelyard
