// `eval` with a language model: the same questions with Steelyard's tools, and with raw SQL and a schema.
#pragma once

#include <string>
#include <vector>

#include "agent/builtin/operations.h"
#include "agent/providers/language_model.h"
#include "service/evaluation.h"

namespace steelyard::agent {

struct Trial {
  LanguageModel& model;
  const Backend& backend;
  const Questions& questions;
  /// Empty for the default one.
  std::string connection;
  int max_turns;
  std::stop_token cancellation;

  // Each gives a Scorecard's report, with the turns and tokens that it took. A provider that fails ends the trial,
  // since that says nothing of the arm.

  Json with_tools(const std::vector<std::string>& toolsets) const;
  Json with_sql() const;
};

}  // namespace steelyard::agent
