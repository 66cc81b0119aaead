#include "base/tree_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/document.h"
#include "base/error.h"
#include "base/text.h"

namespace steelyard {
namespace {

/// Up to this many members, comparing each with each is quicker than sorting them.
constexpr std::size_t few_members = 12;
/// Most objects of a model or a query have no more, and so are allocated once.
constexpr std::size_t usual_parsed_members = 3;

void refuse_duplicate_keys(const std::vector<Json::Member>& members) {
  const auto is_repeat = [&](const Json::Member& member) {
    return std::ranges::contains(members.data(), &member, member.key, &Json::Member::key);
  };
  if (members.size() <= few_members && std::ranges::none_of(members, is_repeat)) return;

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
    refuse_document(fmt::format("Lists and objects are nested more than {} deep.", max_document_depth), line,
                    "Look for brackets that are never closed.");
  }
  empty.set_line(line);
  if (empty.is_object()) empty.members().reserve(usual_parsed_members);
  if (open_.empty()) open_.reserve(8);
  open_.emplace_back(std::move(empty));
}

Json TreeBuilder::close() {
  Json value = std::move(open_.back().value);
  open_.pop_back();
  refuse_duplicate_keys(value.members());
  return value;
}

void TreeBuilder::key(std::string key, int line) {
  Json::Member& member = open_.back().value.members().emplace_back(std::move(key));
  member.line = line;
  open_.back().has_key = true;
}

void TreeBuilder::add(Json value) {
  if (++values_ > max_values_) {
    refuse_document(fmt::format("The text holds more than {} values.", max_values_), value.line(),
                    "A model can be split among the files of a folder.");
  }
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
