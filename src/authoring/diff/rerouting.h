// Bounds which routes between datasets an edit can have changed, so that the others need not be searched for.
#pragma once

#include <cstddef>
#include <vector>

#include "model/model.h"

namespace steelyard {

/// The relationships that stay as they were join the datasets into islands. A dataset with one that doesn't is a port.
/// No path visits a dataset twice, so it takes two ports to leave an island and come back.
class Rerouting {
 public:
  Rerouting(const Model& before, const Model& after);

  bool is_none() const { return is_none_; }
  /// Both are of the older version.
  bool may_affect(DatasetId home, DatasetId to) const;

 private:
  bool is_none_ = true;
  /// For each dataset, the one that stands for its island.
  std::vector<std::size_t> islands_;
  /// How many each island has.
  std::vector<int> ports_;
};

}  // namespace steelyard
