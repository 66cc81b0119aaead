#include "base/suggestions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/names.h"
#include "base/text.h"

namespace steelyard {
namespace {

constexpr std::size_t max_letters = 128;
constexpr int max_slips = 2;
/// A shorter word relates no two names.
constexpr std::size_t least_word_letters = 3;

// A cost is a count of edits, raised by one of these where the match is of a weaker kind.
constexpr int related = 100;
constexpr int unrelated = 10'000;

/// A name's letters with no regard to case, and its words.
class Spelling {
 public:
  explicit Spelling(std::string_view name) {
    name = name.substr(0, max_letters);
    const std::string folded = std::ranges::all_of(name, is_ascii) ? std::string() : fold(name);
    for (std::string_view rest = folded.empty() ? name : folded; !rest.empty() && length_ < max_letters;) {
      const char first = rest.front();
      const Character next = is_ascii(first) ? Character{to_lower(first), 1} : first_character(rest);
      if (separates_words(first)) {
        end_word();
      } else {
        letters_[length_++] = static_cast<char32_t>(next.code);
      }
      rest.remove_prefix(next.bytes);
    }
    end_word();
  }

  std::u32string_view letters() const { return {letters_.data(), length_}; }

  auto words() const {
    return std::views::iota(std::size_t{0}, word_count_) | std::views::transform([this](std::size_t i) {
             return std::u32string_view(letters_.data() + bounds_[i], letters_.data() + bounds_[i + 1]);
           });
  }

 private:
  void end_word() {
    if (length_ > bounds_[word_count_]) bounds_[++word_count_] = static_cast<std::uint8_t>(length_);
  }

  std::array<char32_t, max_letters> letters_;
  std::array<std::uint8_t, max_letters + 1> bounds_{};
  std::size_t length_ = 0;
  std::size_t word_count_ = 0;
};

/// Counts insertions, deletions, substitutions and swaps of neighbours. Past `limit`, it gives up with `limit + 1`.
int edit_distance(std::u32string_view a, std::u32string_view b, int limit) {
  if (std::abs(std::ssize(a) - std::ssize(b)) > limit) return limit + 1;
  const auto common = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  a.remove_prefix(common);
  b.remove_prefix(common);

  std::array<std::array<int, max_letters + 1>, 3> rows;
  std::ranges::iota(rows[0] | std::views::take(b.size() + 1), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& old = rows[(i + 2) % 3];
    const auto& older = rows[(i + 1) % 3];
    int least = row[0] = static_cast<int>(i);
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min(std::min(old[j], row[j - 1]) + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
      least = std::min(least, row[j]);
    }
    if (least > limit) return limit + 1;
  }
  return rows[a.size() % 3][b.size()];
}

int slips_allowed(std::size_t length) {
  return length < 4 ? 0 : length < 9 ? 1 : max_slips;
}

/// Whether one can be a typing slip for the other. Another number is another name: q1 is no slip for q2.
bool is_slip(std::u32string_view a, std::u32string_view b) {
  const auto digits = std::views::filter([](char32_t c) { return c >= U'0' && c <= U'9'; });
  const int allowed = slips_allowed(std::max(a.size(), b.size()));
  return edit_distance(a, b, allowed) <= allowed && std::ranges::equal(a | digits, b | digits);
}

/// Short words carry the meaning of a long name: max_price is no slip for min_price.
bool each_word_is_near(const std::vector<std::u32string>& words, const Spelling& other) {
  const auto is_near = [](std::u32string_view left, std::u32string_view right) {
    const int allowed = left.size() < 6 ? 1 : max_slips;
    return edit_distance(left, right, allowed) <= allowed;
  };
  return words.size() != other.words().size() || std::ranges::equal(words, other.words(), is_near);
}

int count_missing(const std::vector<std::u32string>& words, const Spelling& other) {
  return static_cast<int>(std::ranges::count_if(words, [&](std::u32string_view word) {
    return word.size() < least_word_letters ||
           std::ranges::none_of(
               other.words(),
               [&](std::u32string_view theirs) { return theirs.starts_with(word) || is_slip(word, theirs); });
  }));
}

/// Of a spelling of `letters` that is no slip, and lacks `missing` of the `words` that were written.
int weak_cost(int edits, int letters, int missing, std::size_t words) {
  const bool is_related = std::cmp_less(missing, words) || edits * 5 <= letters * 2;
  return edits + (is_related ? related * (1 + missing) : unrelated);
}

}  // namespace

Suggestions::Suggestions(std::string_view written) : written_(written) {
  const Spelling spelling(written);
  letters_ = spelling.letters();
  for (const std::u32string_view word : spelling.words()) common_.add_word(words_.emplace_back(word));
}

// An error on a large model makes thousands of offers, and the bound dismisses nearly all.
void Suggestions::offer(std::string_view name, const Qualifier& qualifier, std::string_view spelling) {
  if (least_cost(common_.read(qualifier.tally, spelling)) >= to_beat_) return;
  const int cost = qualifier.text.empty() ? cost_of(spelling) : cost_of(fmt::format("{}.{}", qualifier.text, spelling));
  if (cost < to_beat_) keep(name, cost);
}

// Each letter that two texts don't have in common takes an edit.
int Suggestions::least_cost(const CommonLetters::Tally& tally) const {
  if (!common_.has_counted(tally) || tally.bytes >= max_letters) return 0;
  const int edits = static_cast<int>(std::max(letters_.size(), tally.letters)) - CommonLetters::with_all(tally);
  if (edits <= max_slips) return edits;
  int missing = 0;
  for (std::size_t i = 0; i < words_.size(); ++i) {
    const std::size_t length = words_[i].size();
    missing +=
        length < least_word_letters || std::cmp_less(common_.with_word(i, tally) + slips_allowed(length), length);
  }
  return weak_cost(edits, static_cast<int>(tally.letters), missing, words_.size());
}

int Suggestions::cost_of(std::string_view spelling) const {
  const Spelling offered(spelling);
  if (is_slip(letters_, offered.letters()) && each_word_is_near(words_, offered)) {
    return edit_distance(letters_, offered.letters(), max_slips);
  }
  const int missing = count_missing(words_, offered);
  const int floor = related * (1 + missing);
  if (floor >= to_beat_) return floor;
  const int edits = edit_distance(letters_, offered.letters(), to_beat_ - floor);
  return weak_cost(edits, static_cast<int>(offered.letters().size()), missing, words_.size());
}

void Suggestions::keep(std::string_view name, int cost) {
  if (const auto earlier = std::ranges::find(matches_, name, &Match::name); earlier != matches_.end()) {
    if (earlier->cost <= cost) return;
    matches_.erase(earlier);
  }
  matches_.insert(std::ranges::upper_bound(matches_, cost, {}, &Match::cost), {std::string(name), cost});
  if (matches_.size() > max_candidates + 1) matches_.pop_back();
  // Unrelated names are shown only where they are few, and there is no other.
  if (matches_.size() > max_candidates || cost < unrelated) to_beat_ = std::min(to_beat_, unrelated);
  if (matches_.size() > max_candidates) to_beat_ = std::min(to_beat_, matches_.back().cost);
}

std::vector<std::string> Suggestions::near_ones() const {
  std::vector<std::string> names;
  for (const Match& match : matches_) {
    if (names.size() < max_candidates && match.cost < unrelated) names.push_back(match.name);
  }
  return names;
}

std::vector<std::string> Suggestions::candidates() const {
  std::vector<std::string> names = near_ones();
  if (names.empty() && matches_.size() <= max_candidates) {
    for (const Match& match : matches_) names.push_back(match.name);
  }
  return names;
}

std::optional<std::string> Suggestions::clear_favourite() const {
  if (matches_.empty() || matches_[0].cost >= related) return std::nullopt;
  if (matches_.size() > 1 && matches_[1].cost == matches_[0].cost) return std::nullopt;
  return matches_[0].name;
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
