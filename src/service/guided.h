// The guided operations: from a question in words to its answer, in few calls and few characters.
#pragma once

#include "service/operation.h"

namespace steelyard {

enum class Verbosity : std::uint8_t { Minimal, Summary, Compact, Full };

/// By default minimal for a reader whose responses have a budget, and compact for the others.
Verbosity verbosity_of(const Call& call);

Json discover(const Call& call);
Json inspect(const Call& call);
Json valid_values(const Call& call);
Json build_options(const Call& call);
Json plan_question(const Call& call);
Json ask(const Call& call);
Json execute_query(const Call& call);
Json segment(const Call& call);
Json evaluate(const Call& call);

/// For an operation whose arguments are words, which no warehouse refuses.
Json rehearse_words(const Call& call);
Json rehearse_valid_values(const Call& call);
Json rehearse_execute_query(const Call& call);
Json rehearse_segment(const Call& call);

/// Their rows of the operation table.
std::vector<Operation> guided_operations();

}  // namespace steelyard
