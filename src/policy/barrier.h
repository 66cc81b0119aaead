// Keeps a query's filters from rows that a policy hides. An optimizer may try a filter before the policy, and an error
// such as a failed cast would then tell of a hidden row.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sql/select.h"

namespace steelyard {

/// A LIMIT that no table reaches. No filter is moved below one, so it also costs the pruning that filters would give.
inline constexpr std::int64_t barrier_limit = 1'000'000'000'000'000'000;

class FilterRisk {
 public:
  /// Whether a filter of `select` or of its subqueries could fail on some row. Ask of CTEs before their readers.
  bool is_in(const sql::Select& select);

 private:
  bool may_fail(const sql::Expr& expr) const;

  /// The columns seen so far whose expressions could fail, once a filter on them is pushed down.
  std::vector<std::string_view> risky_columns_;
};

}  // namespace steelyard
