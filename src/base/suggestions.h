// Finds the names that someone probably meant.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace steelyard {

/// Ranks the names that it is offered by how near they are to one that was written.
class Suggestions {
 public:
  explicit Suggestions(std::string_view written);

  template <class Names>
  Suggestions(std::string_view written, const Names& names) : Suggestions(written) {
    for (const auto& name : names) offer(name);
  }

  void offer(std::string_view name) { offer(name, name); }
  /// Offers `name` under another spelling, such as a synonym.
  void offer(std::string_view name, std::string_view spelling);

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

  std::string_view written_;
  std::u32string letters_;
  std::vector<std::u32string> words_;
  std::vector<Match> matches_;
};

}  // namespace steelyard
