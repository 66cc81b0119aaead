// Builds a query an item at a time, and tries it with no warehouse.
#pragma once

#include <optional>
#include <string_view>

#include "base/error.h"
#include "model/model.h"
#include "policy/caller.h"
#include "sql/dialect.h"

namespace steelyard {

/// `query` with one more item in its list `key`.
Json with_item(Json query, std::string_view key, Json item);

/// Why `caller` can't have the SQL of `query`. By default it is the model's author, from whom nothing is hidden.
std::optional<Error> refusal_of(const Model& model, const Json& query, const sql::Dialect& dialect,
                                const Caller& caller = {.is_author = true});

}  // namespace steelyard
