// A position among the senses of one reading, with the filler left out.
#pragma once

#include <algorithm>

#include "language/request.h"

namespace steelyard::language {

class Cursor {
 protected:
  explicit Cursor(std::span<const Sense> senses) {
    for (const Sense& sense : senses) {
      if (sense.part != Part::Filler) senses_.push_back(&sense);
    }
  }

  const Sense& peek(std::size_t ahead = 0) const {
    static const Sense end;
    return at_ + ahead < senses_.size() ? *senses_[at_ + ahead] : end;
  }
  bool is(Part part, std::size_t ahead = 0) const { return peek(ahead).part == part; }
  bool is_any(std::initializer_list<Part> parts, std::size_t ahead = 0) const {
    return std::ranges::contains(parts, peek(ahead).part);
  }
  Part previous() const { return at_ == 0 ? Part::End : senses_[at_ - 1]->part; }
  const Sense& next() { return *senses_[at_++]; }
  bool take(Part part) {
    if (!is(part)) return false;
    ++at_;
    return true;
  }
  /// How far ahead the first phrase is that is none of `parts`.
  std::size_t past(std::initializer_list<Part> parts, std::size_t ahead) const {
    while (is_any(parts, ahead)) ++ahead;
    return ahead;
  }

  [[noreturn]] void stuck() const { misplaced(is(Part::End) ? *senses_.back() : peek()); }

  std::vector<const Sense*> senses_;
  std::size_t at_ = 0;
};

}  // namespace steelyard::language
