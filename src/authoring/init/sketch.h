// A model while it is being drawn from tables, and the passes that draw it. Private to `init`.
#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "authoring/init.h"
#include "authoring/table_profile.h"

namespace steelyard::init {

struct FieldSketch : ColumnProfile {
  /// `name` is the column's.
  std::string field_name;
  std::string description;

  bool is_identifier() const { return names_an_identifier(words); }
  bool is_time() const { return is_calendar(type) || stored_time != StoredTime::None; }
  /// What an identifier identifies: "ship to customer" for ship_to_customer_id, and nothing for id.
  Words subject() const;
};

using Fields = std::vector<const FieldSketch*>;

struct DatasetSketch {
  TableProfile profile;
  std::string name;
  std::string description;
  /// What its rows are: its name, less words such as dim and stg.
  Words noun;
  std::vector<FieldSketch> fields;
  Fields primary_key;
  std::vector<Fields> unique_keys;
  /// Shown above it in the file.
  std::vector<std::string> comments;

  /// Those that read the columns; none if any column has no field.
  Fields fields_of(const std::vector<std::string>& columns) const;
  TableColumns columns_of(const Fields& some) const;
  /// Whether a column about `subject` is about these rows.
  bool is_named_by(const Words& subject) const { return !subject.empty() && noun_key(subject) == noun_key(noun); }
  /// The same of a shortened noun, as `cust` is.
  bool is_abbreviated_by(const Words& subject) const;
  bool has_key(const Fields& some) const;
};

struct RelationshipSketch {
  const DatasetSketch* from = nullptr;
  DatasetSketch* to = nullptr;
  Fields from_fields;
  Fields to_fields;
  bool is_guess = false;
  /// Of those that were read.
  bool matches_every_row = false;
  bool has_integrity = false;
  /// Whether it is only shown, in a comment.
  bool is_left_out = false;
  std::string comment;
};

/// Hands out names that differ from each other in more than letter case.
class NamePool {
 public:
  bool has(std::string_view name) const { return taken_.contains(fold(name)); }
  /// `wanted`, with a number after it if that is taken.
  std::string claim(const std::string& wanted);

 private:
  std::set<std::string> taken_;
};

struct Sketch {
  Survey& survey;
  const InitOptions& options;
  std::deque<DatasetSketch> datasets;
  std::vector<RelationshipSketch> relationships;
  std::vector<Constraint> constraints;
  /// What a person should confirm, in short. The file has each as a comment.
  std::vector<std::string> guesses;
  std::vector<Warning> warnings;

  void step(std::string_view what) const;
  /// What the warehouse refuses becomes a warning that starts with `failure`.
  void attempt(std::string_view code, std::string_view failure, const std::function<void()>& action);
  DatasetSketch* dataset_of(std::string_view schema, std::string_view table);
  /// "all 120 rows", or "the first 1,000,000 rows".
  static std::string rows_read(const DatasetSketch& dataset);
};

std::vector<std::string> names_of(const Fields& fields);
/// "orders.customer_id", or "lines (order_id, line)".
std::string label_of(const DatasetSketch& dataset, const Fields& fields);
/// A list of our extension alone.
Json extension_of(const Json& data);

// The passes, in order.
void add_datasets(Sketch& sketch, bool takes_all_schemas);
void find_keys(Sketch& sketch);
void find_relationships(Sketch& sketch);
Json document_of(Sketch& sketch, const std::string& name);

/// Whether the fields are unique and never NULL, in the rows that the survey reads.
bool proves_key(Sketch& sketch, const DatasetSketch& dataset, const Fields& fields);
/// The likeliest of its time fields to say when a row happened; null where it has none.
const FieldSketch* main_time_of(const DatasetSketch& dataset);
Json metrics_of(const Sketch& sketch);

}  // namespace steelyard::init
