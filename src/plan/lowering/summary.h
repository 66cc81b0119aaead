// The first of two steps of aggregation: a subquery in which one row stands for all those with the same keys.
#pragma once

#include "plan/plan.h"

namespace steelyard {

class Summarizer {
 public:
  /// `rows` are those of the scan's nodes before the summary's end.
  Summarizer(sql::Select rows, const Scan& scan, const Scan::Summary& summary, sql::Builder& build)
      : rows_(std::move(rows)), joins_(scan.joins), summary_(summary), build_(build) {}

  // These return what their argument is over the summary's columns, and add the columns that this takes.
  const sql::Expr* carry(const sql::Expr* expr, std::string_view name = {});
  const sql::Expr* with_carried_arguments(const sql::Expr& call);
  /// `call` must have partials, or ignore duplicates. Everything else must have been carried first.
  const sql::Expr* aggregate(const sql::Expr& call);

  sql::Table finish();

  /// For a count of the different values of `member` in spans of at most `most_days`. Keeps of each member only the
  /// days on which it appears, with the next such day, and counts the members that are alike in that. A span then
  /// counts each by its last appearance, so that a row for each member and period is never made.
  struct Appearances {
    sql::Table table;
    const sql::Expr* members;
    /// NULL where there is none within `most_days`.
    const sql::Expr* next_day;
  };
  Appearances finish_by_appearances(const sql::Expr* member, const sql::Expr* day, std::int64_t most_days);

 private:
  /// Whether no two rows, after the joins too, have the same value of `expr`.
  bool is_only_key(const sql::Expr& expr) const;
  const sql::Expr* add(std::vector<sql::Output>& columns, const sql::Expr* value, std::string_view name);
  const sql::Expr* column_of(const sql::Output& output);

  sql::Select rows_;
  const JoinTree& joins_;
  const Scan::Summary& summary_;
  sql::Builder& build_;
  std::string_view alias_ = joins_.nodes().front().alias;
  std::vector<sql::Output> keys_;
  std::vector<sql::Output> partials_;
  UniqueNames names_;
};

}  // namespace steelyard
