// What a table holds, as far as its first rows tell.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "authoring/survey.h"
#include "authoring/words.h"

namespace steelyard {

inline constexpr std::int64_t sampled_rows = 10'000;
inline constexpr std::size_t max_listed_values = 30;

/// How a column of text or numbers holds times.
enum class StoredTime : std::uint8_t { None, Month, Date, Timestamp, ZonedTimestamp, DateDigits, UnixSeconds };

/// Such as "YYYY-MM-DD".
std::string_view name_of(StoredTime time);

struct ColumnProfile {
  std::string name;
  /// Of its name, less a prefix that all of the table's columns have, as l_ in l_quantity.
  Words words;
  Type type = Type::Unknown;
  StoredTime stored_time = StoredTime::None;
  bool looks_personal = false;

  // These are of the sample.
  std::int64_t nulls = 0;
  std::int64_t distinct = 0;
  bool has_empty_text = false;
  /// For numbers and times.
  std::string least;
  std::string greatest;

  /// All of them, in order, for a small text column that does not look personal, in a table that was read whole.
  std::vector<std::string> values;
};

struct TableProfile {
  ListedTable table;
  /// At most the survey's `max_rows`.
  std::int64_t rows = 0;
  bool has_more_rows = false;
  std::int64_t sampled = 0;
  /// Those that can be read.
  std::vector<ColumnProfile> columns;
  std::vector<Warning> warnings;

  bool is_unique_in_sample(const ColumnProfile& column) const { return sampled > 0 && column.distinct == sampled; }
};

TableProfile profile_of(const ListedTable& table, Survey& survey);

}  // namespace steelyard
