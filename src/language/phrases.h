// Groups a question's tokens into phrases, each with everything that it could mean.
#pragma once

#include "language/keywords.h"
#include "language/time_phrases.h"
#include "language/vocabulary.h"

namespace steelyard::language {

struct Sense {
  Part part = Part::End;
  std::string_view written;
  /// A keyword's argument, a number, a value, or the id of a term.
  std::string text;
  /// Of a term, or of a value's field.
  std::uint32_t index = 0;
  /// What a dataset means where a metric is wanted.
  std::optional<MetricId> counter;
  TimePhrase time;
  bool is_plural = false;
};

struct Phrase {
  Tokens tokens;
  /// None for a word that nothing accounts for.
  std::vector<Sense> senses;
};

struct Lexicon {
  const Vocabulary& vocabulary;
  const Access& access;
  Clock clock;
  KnownValues values;
};

/// The longest match wins. Matches of one length are rival senses.
std::vector<Phrase> phrases_of(Tokens tokens, const Lexicon& lexicon);

}  // namespace steelyard::language
