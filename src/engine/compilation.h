// The way of one query, from its arguments to its SQL.
#pragma once

#include <string>

#include "plan/plan.h"
#include "sql/printer.h"

namespace steelyard {

/// All that it is given must outlive it.
class Compilation {
 public:
  Compilation(const Model& model, const Caller& caller, const Json& arguments, const sql::Dialect& dialect);
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  /// Plans again, knowing more.
  void learn(Facts facts);
  /// Lowers the limit to `rows`, if it is higher.
  void cap(std::int64_t rows);

  const Context& context() const { return context_; }
  const Plan& plan() const { return plan_; }
  const sql::Dialect& dialect() const { return dialect_; }
  std::string sql(sql::Layout layout) const { return sql::print(statement_, dialect_, layout); }

 private:
  void plan_and_lower();

  Arena arena_;
  sql::Builder build_{arena_};
  const sql::Dialect& dialect_;
  Access access_;
  Facts facts_;
  Context context_{access_.model, access_, facts_, build_};
  BoundQuery query_;
  Plan plan_;
  sql::Statement statement_;
};

}  // namespace steelyard
