// Counts the letters that a spelling shares, in order, with some words: their longest common subsequence.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"

namespace steelyard {

constexpr bool separates_words(char c) {
  return c == ' ' || c == '_' || c == '-' || c == '.';
}

/// Bit-parallel, so a letter of the spelling costs a few instructions. Each letter of the words has a bit, which is
/// cleared as the subsequence grows, and a spare bit follows each word.
class CommonLetters {
 public:
  /// What has been read of one spelling.
  struct Tally {
    std::uint64_t of_all = UINT64_MAX;
    /// The spare bits stay clear here, which stops a carry, so each word is counted on its own.
    std::uint64_t of_each = UINT64_MAX;
    std::size_t letters = 0;
    std::size_t bytes = 0;
  };

  /// `word` must be in lower case.
  void add_word(std::u32string_view word) {
    const std::size_t first = std::exchange(used_bits_, used_bits_ + word.size() + 1);
    if (used_bits_ > max_bits) return;
    for (std::size_t i = 0; i < word.size(); ++i) {
      if (word[i] >= 0x80) continue;
      const auto upper = static_cast<unsigned char>(to_upper(static_cast<char>(word[i])));
      places_[upper] = places_[word[i]] |= std::uint64_t{1} << (first + i);
    }
    letter_bits_ |= word_bits_.emplace_back(((std::uint64_t{1} << word.size()) - 1) << first);
  }

  /// `tally` with more of its spelling.
  Tally read(Tally tally, std::string_view text) const {
    const auto advanced = [](std::uint64_t row, std::uint64_t places) {
      return (row + (row & places)) | (row - (row & places));
    };
    tally.of_each &= letter_bits_;
    for (const unsigned char byte : text) {
      tally.of_all = advanced(tally.of_all, places_[byte]);
      tally.of_each = advanced(tally.of_each, places_[byte]) & letter_bits_;
      tally.letters += letters_in[byte];
    }
    tally.bytes += text.size();
    return tally;
  }

  /// False for words that have too many letters, and for a spelling that is not ASCII.
  bool has_counted(const Tally& tally) const { return used_bits_ <= max_bits && tally.letters <= tally.bytes; }
  static int with_all(const Tally& tally) { return std::popcount(~tally.of_all); }
  int with_word(std::size_t index, const Tally& tally) const {
    return std::popcount(word_bits_[index] & ~tally.of_each);
  }

 private:
  static constexpr std::size_t max_bits = 64;
  /// A byte that is not ASCII counts for so many that `has_counted` sees it, with no test in the loop.
  static constexpr std::array<std::size_t, 256> letters_in = [] {
    std::array<std::size_t, 256> table{};
    for (int c = 0; c < 256; ++c) table[c] = c >= 0x80 ? UINT32_MAX : separates_words(static_cast<char>(c)) ? 0 : 1;
    return table;
  }();

  /// For each byte, the bits of the letters that it matches.
  std::array<std::uint64_t, 256> places_{};
  std::vector<std::uint64_t> word_bits_;
  std::uint64_t letter_bits_ = 0;
  std::size_t used_bits_ = 0;
};

}  // namespace steelyard
