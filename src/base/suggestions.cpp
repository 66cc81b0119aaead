#include "base/suggestions.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/names.h"
#include "base/text.h"

namespace steelyard {
namespace {

constexpr std::size_t max_candidates = 10;
constexpr std::size_t max_compared_bytes = 128;

// A cost is a count of edits, raised by one of these where the match is of a weaker kind.
constexpr int related = 100;
constexpr int unrelated = 10'000;

std::vector<std::u32string> words_of(std::string_view name) {
  const std::string folded = fold(name.substr(0, max_compared_bytes));
  std::vector<std::u32string> words(1);
  for (std::string_view rest = folded; !rest.empty();) {
    const Character next = first_character(rest);
    if (!std::string_view(" _-.").contains(rest.front())) {
      words.back() += static_cast<char32_t>(next.code);
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
    rest.remove_prefix(next.bytes);
  }
  return words;
}

std::u32string joined(const std::vector<std::u32string>& words) {
  return std::accumulate(words.begin(), words.end(), std::u32string());
}

/// Insertions, deletions, substitutions and swaps of neighbours.
int edit_distance(std::u32string_view a, std::u32string_view b) {
  std::vector<int> older(b.size() + 1);
  std::vector<int> old(b.size() + 1);
  std::vector<int> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = static_cast<int>(i);
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

/// Whether `edits` between the two can be a typing slip. Another number is another name: q1 is no slip for q2.
bool is_slip(std::u32string_view a, std::u32string_view b, int edits) {
  const auto digits = [](std::u32string_view word) {
    std::u32string kept(word);
    std::erase_if(kept, [](char32_t c) { return c < U'0' || c > U'9'; });
    return kept;
  };
  const std::size_t length = std::max(a.size(), b.size());
  return edits <= (length < 4 ? 0 : length < 9 ? 1 : 2) && digits(a) == digits(b);
}

/// Short words carry the meaning of a long name: max_price is no slip for min_price.
bool each_word_is_near(const std::vector<std::u32string>& a, const std::vector<std::u32string>& b) {
  return a.size() != b.size() || std::ranges::equal(a, b, [](const auto& left, const auto& right) {
           return edit_distance(left, right) <= (left.size() < 6 ? 1 : 2);
         });
}

}  // namespace

Suggestions::Suggestions(std::string_view written) : written_(written), words_(words_of(written)) {
  letters_ = joined(words_);
}

void Suggestions::offer(std::string_view name, std::string_view spelling) {
  const std::vector<std::u32string> words = words_of(spelling);
  const std::u32string letters = joined(words);
  const int edits = edit_distance(letters_, letters);
  const auto is_shared = [&](const std::u32string& word) {
    return std::ranges::any_of(words, [&](const auto& other) {
      return word.size() > 2 && (other.starts_with(word) || is_slip(word, other, edit_distance(word, other)));
    });
  };

  int cost = edits;
  if (!is_slip(letters_, letters, edits) || !each_word_is_near(words_, words)) {
    const auto missing = static_cast<int>(std::ssize(words_) - std::ranges::count_if(words_, is_shared));
    const bool is_related = missing < std::ssize(words_) || edits * 5 <= std::ssize(letters) * 2;
    cost += is_related ? related * (1 + missing) : unrelated;
  }
  matches_.push_back({std::string(name), cost});
}

std::vector<Suggestions::Match> Suggestions::ranked() const {
  std::vector<Match> all = matches_;
  std::ranges::stable_sort(all, {}, &Match::cost);
  std::vector<Match> best;
  for (Match& match : all) {
    if (!std::ranges::contains(best, match.name, &Match::name)) best.push_back(std::move(match));
    if (best.size() > max_candidates) break;
  }
  return best;
}

std::vector<std::string> Suggestions::near_ones() const {
  std::vector<std::string> names;
  for (Match& match : ranked()) {
    if (names.size() < max_candidates && match.cost < unrelated) names.push_back(std::move(match.name));
  }
  return names;
}

std::vector<std::string> Suggestions::candidates() const {
  std::vector<std::string> names = near_ones();
  if (std::vector<Match> all = ranked(); names.empty() && all.size() <= max_candidates) {
    for (Match& match : all) names.push_back(std::move(match.name));
  }
  return names;
}

std::optional<std::string> Suggestions::clear_favourite() const {
  const std::vector<Match> best = ranked();
  if (best.empty() || best[0].cost >= related || (best.size() > 1 && best[1].cost == best[0].cost)) return std::nullopt;
  return best[0].name;
}

Error Suggestions::attach_to(Error error) const {
  error.candidates = candidates();
  if (std::optional<std::string> meant = clear_favourite()) {
    error.hint = fmt::format("Did you mean '{}'?", *meant);
    error.mend = Respelling{written_, std::move(*meant)};
  }
  return error;
}

}  // namespace steelyard
