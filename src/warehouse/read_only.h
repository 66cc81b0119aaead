// Keeps statements that write from warehouses whose sessions would run them.
#pragma once

#include <functional>
#include <string_view>

#include "base/error.h"
#include "result/rows.h"

namespace steelyard {

Error not_one_select();

/// Less the semicolons and the space at its end.
std::string_view without_ending(std::string_view sql);

/// Refuses a text that does not start with SELECT or WITH.
void require_query(std::string_view sql);

/// Refuses a text that any warehouse might read as several statements.
void require_one_statement(std::string_view sql);

/// Does `require_query` too. A query that holds a word by which it could write, as in `WITH ... INSERT`, is first given
/// to `run` as a subquery that returns nothing: the warehouse's own parser allows no write there.
void require_reading_query(std::string_view sql, const std::function<void(std::string_view, RowSink&)>& run);

}  // namespace steelyard
