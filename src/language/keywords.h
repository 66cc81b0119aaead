// The English that means the same in every model.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace steelyard::language {

/// What a phrase does in a question.
enum class Part : std::uint8_t {
  // Of the model, the data and the calendar.
  Metric,
  Segment,
  Field,
  Dataset,
  Role,
  Value,
  Quoted,
  Number,
  Time,
  // Keywords.
  Filler,
  By,
  And,
  Or,
  Comma,
  Not,
  Preposition,
  Is,
  Comparator,
  Between,
  Null,
  Which,
  Count,
  Rank,
  Sort,
  Direction,
  Grain,
  GrainAdverb,
  Versus,
  Earlier,
  PeriodOverPeriod,
  Change,
  Running,
  Share,
  Totals,
  End,
};

struct Keyword {
  Part part;
  /// An operator, a grain, or the sign of an order.
  std::string_view argument;
};

/// `words` are folded, with spaces between. Null where they are no keyword.
const Keyword* keyword_of(const std::string& words);

}  // namespace steelyard::language
