// Ranks parts of a model by how well they match some words.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/model.h"

namespace steelyard {

struct Searchable {
  /// As a caller would write it.
  std::string_view name;
  const Element* element;
};

/// The positions of those that match, best first. All of them, in order, where there are no words.
std::vector<std::size_t> search(std::span<const Searchable> items, std::string_view words);

}  // namespace steelyard
