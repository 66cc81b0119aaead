#include "language/search.h"

#include <algorithm>
#include <numeric>

#include "base/suggestions.h"
#include "base/text.h"

namespace steelyard {
namespace {

constexpr std::size_t max_search_bytes = 500;

std::string plain(std::string_view text) {
  std::string folded = fold(text);
  std::ranges::replace_if(folded, [](char c) { return std::string_view("_-.,?").contains(c); }, ' ');
  return folded;
}

/// Every word must be found somewhere. A name or synonym counts for more than a description.
int score(const Searchable& item, std::string_view phrase, const Texts& words) {
  std::vector<std::string> names = {plain(item.name), plain(item.element->name)};
  for (const std::string_view synonym : item.element->ai.synonyms) names.push_back(plain(synonym));
  const std::string prose = plain(item.element->description) + ' ' + plain(item.element->ai.instructions);

  int total = names[0] == phrase || names[1] == phrase ? 200 : std::ranges::contains(names, phrase) ? 100 : 0;
  for (std::string_view word : words) {
    if (word.size() > 3 && word.ends_with('s')) word.remove_suffix(1);
    const bool is_named = std::ranges::any_of(names, [&](const std::string& name) { return name.contains(word); });
    if (!is_named && !prose.contains(word)) return 0;
    total += is_named ? 5 : 1;
  }
  return total;
}

/// For when the words match nothing together: names that are misspelt, or have only some of them.
std::vector<std::size_t> nearest(std::span<const Searchable> items, std::string_view words) {
  Suggestions suggestions(words);
  for (const auto& [name, element] : items) {
    suggestions.offer(name);
    suggestions.offer(name, element->name);
    for (const std::string_view synonym : element->ai.synonyms) suggestions.offer(name, synonym);
  }
  std::vector<std::size_t> found;
  for (const std::string& name : suggestions.near_ones()) {
    found.push_back(std::ranges::find(items, name, &Searchable::name) - items.begin());
  }
  return found;
}

}  // namespace

std::vector<std::size_t> search(std::span<const Searchable> items, std::string_view words) {
  std::vector<std::size_t> found(items.size());
  std::ranges::iota(found, 0);
  const std::string phrase = plain(words.substr(0, max_search_bytes));
  const Texts each_word = split(phrase, " ");
  if (each_word.empty()) return found;

  std::vector<int> scores;
  for (const Searchable& item : items) scores.push_back(score(item, phrase, each_word));
  std::erase_if(found, [&](std::size_t i) { return scores[i] == 0; });
  std::ranges::stable_sort(found, std::greater(), [&](std::size_t i) { return scores[i]; });
  return found.empty() ? nearest(items, words) : found;
}

}  // namespace steelyard
