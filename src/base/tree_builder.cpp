#include "base/tree_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/document.h"
#include "base/error.h"
#include "base/text.h"

namespace steelyard {
namespace {

void refuse_duplicate_keys(const std::vector<Json::Member>& members) {
  if (members.size() < 2) return;
  std::vector<std::pair<std::string_view, int>> keys;
  keys.reserve(members.size());
  for (const Json::Member& member : members) keys.emplace_back(member.key, member.line);
  std::ranges::sort(keys);
  const auto first = std::ranges::adjacent_find(keys, {}, &std::pair<std::string_view, int>::first);
  if (first == keys.end()) return;
  refuse_document(fmt::format("The key '{}' appears twice in one object.", excerpt(first->first)), first[1].second,
                  "Remove one of the two.");
}

}  // namespace

void TreeBuilder::open(Json empty, int line) {
  if (open_.size() == max_document_depth) {
    refuse_document(fmt::format("Lists and objects are nested more than {} deep.", max_document_depth), line);
  }
  empty.set_line(line);
  open_.push_back({std::move(empty)});
}

Json TreeBuilder::close() {
  Json value = std::move(open_.back().value);
  open_.pop_back();
  refuse_duplicate_keys(value.members());
  return value;
}

void TreeBuilder::key(std::string key, int line) {
  open_.back().value.members().push_back({std::move(key), {}, line});
  open_.back().has_key = true;
}

void TreeBuilder::add(Json value) {
  if (open_.empty()) {
    root_ = std::move(value);
  } else if (Open& parent = open_.back(); parent.value.is_array()) {
    parent.value.push(std::move(value));
  } else {
    parent.value.members().back().value = std::move(value);
    parent.has_key = false;
  }
}

void refuse_document(std::string message, int line, std::string hint) {
  throw Error("invalid_document", std::move(message), std::move(hint)).at_line(line);
}

}  // namespace steelyard
