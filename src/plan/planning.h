// From a question to its statement.
#pragma once

#include "plan/lowering/tables.h"
#include "plan/notes.h"

namespace steelyard {

/// All that it is given must outlive it.
class Planning {
 public:
  Planning(const BoundQuery& question, const Access& access, const Facts& facts, sql::Builder& build);
  Planning(const Planning&) = delete;
  Planning& operator=(const Planning&) = delete;

  const Context& context() const { return context_; }
  const Plan& plan() const { return plan_; }
  const Notes& notes() const { return notes_; }
  const Texts& columns() const { return columns_; }
  sql::Statement& statement() { return statement_; }
  const sql::Statement& statement() const { return statement_; }

 private:
  sql::Select ordered(Relation rows, std::optional<std::int64_t> limit);
  sql::Select with_totals(Relation rows);
  void check_parameters() const;
  void note_restrictions();

  Notes notes_;
  Context context_;
  Tables tables_{context_};
  Plan plan_;
  Texts columns_;
  sql::Statement statement_;
};

}  // namespace steelyard
