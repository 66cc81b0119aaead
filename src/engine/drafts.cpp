#include "engine/drafts.h"

#include "base/arguments.h"
#include "engine/compilation.h"

namespace steelyard {

Json with_item(Json query, std::string_view key, Json item) {
  Json items;
  for (const Json& present : one_or_many(query[key])) items.push(present);
  items.push(std::move(item));
  return std::move(query.set(key, std::move(items)));
}

std::optional<Error> refusal_of(const Model& model, const Json& query, const sql::Dialect& dialect,
                                const Caller& caller) {
  try {
    Compilation(model, caller, query, dialect).sql(sql::Layout::OneLine);
    return std::nullopt;
  } catch (Error& error) {
    // It would point into `query`.
    error.mend = {};
    return std::move(error);
  }
}

}  // namespace steelyard
