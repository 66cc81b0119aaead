// Where a dataset's rows come from: a table name or a query.
#pragma once

#include <span>
#include <string_view>

#include "sql/expression.h"

namespace steelyard::sql {

struct Source {
  /// One to three parts; none for a query.
  std::span<const Identifier> name;
  /// The model's own SQL, which is passed on as it stands.
  std::string_view query;
  /// All the names that it mentions.
  std::span<const Identifier> mentions;
};

/// Refuses a query that could not stand in parentheses as one table, or that writes. `text` must outlive the result.
Source parse_source(std::string_view text, Arena& arena);

}  // namespace steelyard::sql
