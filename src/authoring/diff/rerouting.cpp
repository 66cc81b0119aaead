#include "authoring/diff/rerouting.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "authoring/diff/meanings.h"

namespace steelyard {
namespace {

std::map<std::uint64_t, const Relationship*> links_by_digest(const Model& model) {
  Meanings meanings(model);
  std::map<std::uint64_t, const Relationship*> links;
  for (const Relationship& one : model.relationships) links[meanings.as_link(one)] = &one;
  return links;
}

}  // namespace

Rerouting::Rerouting(const Model& before, const Model& after)
    : islands_(before.datasets.size()), ports_(before.datasets.size()) {
  std::ranges::iota(islands_, 0);
  std::set<DatasetId> ports;
  const auto add_ports = [&](const Model& model, const Relationship& link) {
    is_none_ = false;
    for (const DatasetId end : {link.from, link.to}) {
      if (const DatasetId* old = find(before.datasets_by_name, model[end].name)) ports.insert(*old);
    }
  };
  auto new_links = links_by_digest(after);
  for (const auto& [digest, link] : links_by_digest(before)) {
    if (new_links.erase(digest) == 0) {
      add_ports(before, *link);
      continue;
    }
    const std::size_t absorbed = islands_[std::to_underlying(link->from)];
    const std::size_t island = islands_[std::to_underlying(link->to)];
    std::ranges::replace(islands_, absorbed, island);
  }
  for (const auto& [digest, link] : new_links) add_ports(after, *link);
  for (const DatasetId port : ports) ++ports_[islands_[std::to_underlying(port)]];
}

bool Rerouting::may_affect(DatasetId home, DatasetId to) const {
  const std::size_t start = islands_[std::to_underlying(home)];
  const std::size_t end = islands_[std::to_underlying(to)];
  return start == end ? ports_[start] > 1 : ports_[start] > 0 && ports_[end] > 0;
}

}  // namespace steelyard
