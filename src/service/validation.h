// Reports what is wrong with a model.
#pragma once

#include "model/reader.h"
#include "service/operation.h"

namespace steelyard {

/// `valid` and `issues`. Where the issues don't all fit `max_chars`, errors are kept first and `total` counts them all.
Json validation_report(const Reading& reading, std::optional<std::size_t> max_chars = std::nullopt);

/// Reads the text that it is given, and nothing else.
Json validate_model(const Call& call);

}  // namespace steelyard
