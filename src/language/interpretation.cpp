#include "language/interpretation.h"

#include <fmt/format.h>

#include "language/request.h"

namespace steelyard::language {
namespace {

constexpr std::size_t max_value_fields = 64;
constexpr std::size_t max_readings = 512;
constexpr std::size_t max_guesses = 4;

std::vector<DatasetId> datasets_in(const std::vector<Phrase>& phrases, const Model& model) {
  std::vector<DatasetId> datasets;
  for (const Phrase& phrase : phrases) {
    for (const Sense& sense : phrase.senses) {
      if (sense.part == Part::Dataset) add_once(datasets, DatasetId{sense.index});
      if (sense.part != Part::Metric) continue;
      for (const DatasetId home : model[MetricId{sense.index}].homes) add_once(datasets, home);
    }
  }
  return datasets;
}

class Interpreter {
 public:
  Interpreter(Lexicon lexicon, const Advisers& advisers) : lexicon_(std::move(lexicon)), advisers_(advisers) {}

  Interpretation interpret(std::string_view question) {
    tokens_ = tokenize(question);
    phrases_ = phrases_of(tokens_, lexicon_);
    lexicon_.values = advisers_.values_of(fields_with_values(access(), datasets_in(phrases_, access().model)));
    if (!lexicon_.values.empty()) phrases_ = phrases_of(tokens_, lexicon_);
    mend_typos();
    for (Phrase& phrase : phrases_) {
      result_.names_metric |= std::ranges::any_of(
          phrase.senses, [](const Sense& sense) { return sense.part == Part::Metric || sense.counter; });
      if (!phrase.senses.empty()) continue;
      result_.unknown_words.emplace_back(written(phrase.tokens));
      phrase.senses = guesses_at(phrase.tokens);
    }
    read_every_way();
    return std::move(result_);
  }

 private:
  const Access& access() const { return lexicon_.access; }

  void mend_typos() {
    for (const Phrase& phrase : phrases_) {
      if (!phrase.senses.empty()) continue;
      Token& token = tokens_[phrase.tokens.data() - tokens_.data()];
      const std::string meant = lexicon_.vocabulary.respelled(token, access(), lexicon_.values);
      if (meant.empty()) continue;
      typos_.push_back(fmt::format("'{}' is read as '{}'.", token.written, meant));
      token.word = token.word == token.stem ? meant : meant + 's';
      token.stem = meant;
    }
    if (!typos_.empty()) phrases_ = phrases_of(tokens_, lexicon_);
  }

  std::vector<Sense> guesses_at(Tokens word) const {
    std::vector<Sense> senses;
    for (const Term* term : lexicon_.vocabulary.ranked(word, access())) {
      if (term->kind != Term::Kind::Metric && term->kind != Term::Kind::Field) continue;
      senses.push_back({term->kind == Term::Kind::Metric ? Part::Metric : Part::Field, written(word),
                        std::string(term->id), term->index});
      if (senses.size() == max_guesses) break;
    }
    return senses;
  }

  void read_every_way() {
    std::size_t count = 1;
    for (const Phrase& phrase : phrases_) count = std::min(count * phrase.senses.size(), max_readings + 1);
    if (count > max_readings) {
      const Error error("needs_clarification", "The words can be read in too many ways. Use full names.");
      result_.blocked.push_back({.error = error.to_json()});
      return;
    }
    std::vector<Sense> senses(phrases_.size());
    for (std::size_t reading = 0; reading < count; ++reading) {
      Candidate candidate{.assumptions = typos_};
      for (std::size_t i = 0, rest = reading; i < phrases_.size(); rest /= phrases_[i++].senses.size()) {
        const Sense& sense = senses[i] = phrases_[i].senses[rest % phrases_[i].senses.size()];
        if (sense.part == Part::Value && phrases_[i].senses.size() > 1) {
          candidate.assumptions.push_back(fmt::format("'{}' is read as a value of {}.", sense.written,
                                                      access().model[FieldId{sense.index}].full_name));
        }
      }
      read(senses, std::move(candidate));
    }
  }

  void read(std::span<const Sense> senses, Candidate candidate) {
    try {
      Request request = parse_request(senses, access());
      candidate.query = query_for(request, access());
      candidate.assumptions.append_range(request.assumptions);
    } catch (const Error& error) {
      result_.blocked.push_back({.error = error.to_json()});
      return;
    }
    admit(std::move(candidate));
  }

  /// Where a field has several paths, each is a reading.
  void admit(Candidate candidate) {
    if (std::ranges::contains(result_.readings, candidate.query, &Candidate::query)) return;
    try {
      advisers_.check(candidate.query);
      result_.readings.push_back(std::move(candidate));
    } catch (const Error& error) {
      if (error.code == "ambiguous_join_path" && !candidate.query.find("via")) {
        for (const std::string& path : error.candidates) {
          Candidate routed = candidate;
          routed.query.set("via", Json::array({path}));
          admit(std::move(routed));
        }
      }
      candidate.error = error.to_json();
      result_.blocked.push_back(std::move(candidate));
    }
  }

  Lexicon lexicon_;
  const Advisers& advisers_;
  std::vector<Token> tokens_;
  std::vector<Phrase> phrases_;
  std::vector<std::string> typos_;
  Interpretation result_;
};

}  // namespace

Interpretation interpret(std::string_view question, Lexicon lexicon, const Advisers& advisers) {
  return Interpreter(std::move(lexicon), advisers).interpret(question);
}

std::vector<FieldId> fields_with_values(const Access& access, std::vector<DatasetId> datasets) {
  const Model& model = access.model;
  const auto fields_of = [&](const std::vector<DatasetId>& some) {
    std::vector<FieldId> fields;
    for (const DatasetId dataset : some) {
      for (const FieldId id : model[dataset].fields) {
        if (fields.size() > max_value_fields) return fields;
        if (has_nameable_values(model[id]) && access.sees(id)) fields.push_back(id);
      }
    }
    return fields;
  };
  std::vector<FieldId> fields = fields_of(ids<DatasetId>(model.datasets.size()));
  if (fields.size() <= max_value_fields) return fields;
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    for (const RelationshipId up : model[datasets[i]].up) add_once(datasets, model[up].to);
  }
  fields = fields_of(datasets);
  fields.resize(std::min(fields.size(), max_value_fields));
  return fields;
}

}  // namespace steelyard::language
