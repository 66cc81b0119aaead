// Defines elements that may use each other, each once, and in the order in which they are needed.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "base/text.h"
#include "model/model.h"

namespace steelyard {

template <class Id>
class Definitions {
 public:
  /// `depth` is how deep the expressions that led to this one are nested.
  using Define = std::function<void(Id, int depth)>;

  Definitions(const Model& model, std::size_t count, Define define)
      : model_(model), is_defined_(count), define_(std::move(define)) {}

  /// Refuses a cycle.
  void require(Id id, int depth) {
    if (is_defined_[std::to_underlying(id)]) return;
    if (const auto first = std::ranges::find(open_, id); first != open_.end()) {
      Texts names;
      for (auto link = first; link != open_.end(); ++link) names.push_back(model_[*link].name);
      throw Error("cycle", fmt::format("It is defined through itself: {} -> {}.", join(names, " -> "), names.front()),
                  "Break the cycle.");
    }
    open_.push_back(id);
    define_(id, depth);
    open_.pop_back();
    is_defined_[std::to_underlying(id)] = true;
  }

  void require_all() {
    for (const Id id : ids<Id>(is_defined_.size())) require(id, 0);
  }

 private:
  const Model& model_;
  std::vector<bool> is_defined_;
  std::vector<Id> open_;
  Define define_;
};

}  // namespace steelyard
