// From a question in words to every query that it could mean.
#pragma once

#include <functional>

#include "language/phrases.h"

namespace steelyard::language {

inline constexpr std::size_t max_question_bytes = 1000;

struct Candidate {
  Json query;
  std::vector<std::string> assumptions;
  /// Why it can't be answered; null where it can.
  Json error;
};

struct Interpretation {
  /// The question has an answer only where `unknown_words` is empty, and this holds exactly one.
  std::vector<Candidate> readings;
  /// Readings that the grammar refused, which have no query, or that the model did.
  std::vector<Candidate> blocked;
  /// With these, the readings are guesses at what they stand for.
  std::vector<std::string> unknown_words;
  bool names_metric = false;
};

/// What the interpreter needs from outside.
struct Advisers {
  std::function<KnownValues(const std::vector<FieldId>&)> values_of;
  /// Refuses a query that can't be answered.
  std::function<void(const Json& query)> check;
};

Interpretation interpret(std::string_view question, Lexicon lexicon, const Advisers& advisers);

/// The fields whose values are worth reading: all of a small model's, else those nearest to `datasets`.
std::vector<FieldId> fields_with_values(const Access& access, std::vector<DatasetId> datasets);

}  // namespace steelyard::language
