// What the steps of one model's check share, and the steps. Private to `check`.
#pragma once

#include <set>

#include "authoring/bisect.h"
#include "authoring/check.h"
#include "plan/lowering/tables.h"
#include "plan/notes.h"
#include "result/text_rows.h"

namespace steelyard::check {

class Trial {
 public:
  /// Refuses a warehouse that can't be reached, so that no part of the model gets the blame.
  Trial(std::shared_ptr<const Model> read, const Engine& engine, const CheckOptions& options, CheckReport& report);

  /// Tells of the step, and counts what it tries.
  void begin(std::string_view step, std::string_view kind = {}, std::size_t count = 1);
  void fail(const Element& element, const Error& error);
  void warn(const Element& element, const Error& warning);
  /// What `step` throws is a fault of `element`, and makes this false.
  bool attempt(const Element& element, const std::function<void()>& step);

  /// Whether it is neither broken in the model nor known to fail in the warehouse. A fault is reported only once.
  bool is_sound(const Element& element) const { return !element.fault && !failed_.contains(&element); }
  /// The same of the datasets, fields and metrics that `expr` reads.
  bool reads_sound_parts(const sql::Expr& expr) const;

  /// Each statement has a session, and so the timeout, to itself.
  Session session() const { return {engine, warehouse, access, options.supervision}; }
  TextRows run(const sql::Statement& statement) const;
  /// Runs a query as the model's author, with no key checks. It gives no rows under `schema_only`.
  TextRows ask(const Json& query, std::int64_t max_rows = 1) const;

  const Engine& engine;
  const CheckOptions& options;
  Warehouse& warehouse;
  const sql::Dialect& dialect;
  const Snapshot snapshot;
  const Model& model;
  const Caller author{.is_author = true};
  const Access access{model, author};

 private:
  void add_issue(Issue::Severity severity, const Element& element, const Error& error);

  CheckReport& report_;
  std::set<const Element*> failed_;
};

/// One statement over a dataset's rows, while it is being built.
struct Probe {
  Probe(const Trial& trial, DatasetId dataset);

  const sql::Expr* count(const sql::Expr* value = nullptr) {
    return build.call("COUNT", {value ? value : build.keyword("*")});
  }
  const sql::Expr* never() { return build.call("=", {build.integer(1), build.integer(0)}); }
  /// Of `values`, from the dataset's rows. The values must have been made first, since they may add columns to those.
  sql::Select select(const sql::ExprList& values);

  Arena arena;
  sql::Builder build{arena};
  Facts facts;
  Json params;
  BoundQuery question{.params = &params};
  Notes notes;
  Context context;
  Tables tables{context};
  JoinTree joins;
};

// The steps, in order.
void try_datasets(Trial& trial);
void try_keys(Trial& trial);
void try_metrics(Trial& trial);
void try_rollups(Trial& trial);
void run_tests(Trial& trial);

}  // namespace steelyard::check
