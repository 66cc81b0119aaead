#include "engine/compilation.h"

#include "plan/lowering.h"

namespace steelyard {

Compilation::Compilation(const Model& model, const Caller& caller, const Json& arguments, const sql::Dialect& dialect)
    : dialect_(dialect), access_(model.for_dialect(dialect.name), caller) {
  access_.model.require_usable();
  query_ = bind_query(read_query(arguments), access_, build_);
  plan_and_lower();
}

void Compilation::learn(Facts facts) {
  facts_ = std::move(facts);
  plan_and_lower();
}

void Compilation::cap(std::int64_t rows) {
  statement_.select.limit = std::min(rows, plan_.limit.value_or(rows));
}

void Compilation::plan_and_lower() {
  plan_ = make_plan(query_, context_);
  statement_ = lower(plan_, context_);
}

}  // namespace steelyard
