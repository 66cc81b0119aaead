// Compiles queries against two versions of a model, and notes those that only the older one answers.
#pragma once

#include "authoring/diff/changes.h"
#include "engine/drafts.h"

namespace steelyard {

/// The simplest query that the metric answers: by nothing, or else by a grain of its time. Null where there is none.
Json simplest_query(const Model& model, std::string_view metric, const sql::Dialect& dialect);

class Trials {
 public:
  Trials(Changes& changes, const Model& before, const Model& after, const sql::Dialect& dialect)
      : changes_(changes), before_(before), after_(after), dialect_(dialect) {}

  /// Whether both answer it.
  bool attempt(const Json& query);

 private:
  Changes& changes_;
  const Model& before_;
  const Model& after_;
  const sql::Dialect& dialect_;
};

}  // namespace steelyard
