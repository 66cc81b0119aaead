#include "authoring/table_profile.h"

#include <fmt/format.h>

#include <set>

#include "authoring/bisect.h"
#include "base/ascii.h"
#include "base/calendar.h"
#include "base/number_text.h"
#include "base/text.h"
#include "result/cell_text.h"

namespace steelyard {
namespace {

constexpr std::size_t max_sampled_bytes = 200;
constexpr std::size_t max_listed_bytes = 60;

using Distinct = std::set<std::string, std::less<>>;

struct ColumnSample {
  Distinct texts;
  Type type = Type::Unknown;
  std::int64_t nulls = 0;
};

class Sampling : public RowSink {
 public:
  void begin(std::span<const Column> described) override { columns.resize(described.size()); }

  bool row(std::span<const Cell> cells) override {
    ++rows;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      ColumnSample& column = columns[i];
      column.type = common_type(column.type, cells[i].type);
      const std::string_view text = cells[i].text.substr(0, max_sampled_bytes);
      if (cells[i].is_null()) {
        ++column.nulls;
      } else if (!column.texts.contains(text)) {
        column.texts.emplace(text);
      }
    }
    return true;
  }

  std::vector<ColumnSample> columns;
  std::int64_t rows = 0;
};

bool is_mostly(const Distinct& texts, const auto& test) {
  return 3 * std::ranges::count_if(texts, test) >= 2 * std::ssize(texts) && !texts.empty();
}

bool reads_as_moment(const std::string& text) {
  return text.size() >= 10 && Moment::parse(text).has_value();
}

/// SQLite keeps any value in any column, whatever that is declared to be.
Type actual_type(Type declared, const ColumnSample& sample) {
  const bool agrees = sample.type == Type::Unknown || (is_numeric(declared) && is_numeric(sample.type));
  const Type type = agrees ? declared : sample.type;
  const auto is_odd = [](const std::string& text) {
    return !reads_as_moment(text) && !to_lower(text).ends_with("infinity");
  };
  return is_calendar(type) && is_mostly(sample.texts, is_odd) ? Type::String : type;
}

StoredTime time_in(const std::string& text, const ColumnProfile& column) {
  using enum StoredTime;
  if (column.type == Type::String && text.size() == 7 && reads_as_moment(text + "-01")) return Month;
  if (column.type == Type::String && reads_as_moment(text)) {
    return text.size() == 10 ? Date : text.find_first_of("Z+-", 10) == std::string::npos ? Timestamp : ZonedTimestamp;
  }
  // Any number might look like these two, so the name must agree.
  if (!std::ranges::all_of(text, is_digit) ||
      !has_any(column.words, "date day dt ds at on time timestamp ts created")) {
    return None;
  }
  if (text.size() == 8 && text > "19" && text < "22" &&
      reads_as_moment(fmt::format("{}-{}-{}", text.substr(0, 4), text.substr(4, 2), text.substr(6)))) {
    return DateDigits;
  }
  return column.type == Type::Integer && text.size() == 10 && text < "25" ? UnixSeconds : None;
}

StoredTime stored_time_of(const ColumnProfile& column, const Distinct& texts) {
  if (texts.empty() || (column.type != Type::String && column.type != Type::Integer)) return StoredTime::None;
  StoredTime common = time_in(*texts.begin(), column);
  for (const std::string& text : texts) {
    const StoredTime own = time_in(text, column);
    const auto [coarser, finer] = std::minmax(common, own);
    if (own == StoredTime::None) return own;
    if (coarser != finer && (coarser != StoredTime::Date || finer != StoredTime::Timestamp)) return StoredTime::None;
    common = finer;
  }
  return common;
}

bool looks_like_contact(const std::string& text) {
  const std::size_t at = text.find('@');
  return (at != std::string::npos && text.find('.', at) != std::string::npos) ||
         std::ranges::count_if(text, is_digit) >= 9;
}

/// Two or three words that each start with a capital and go on in small letters.
bool looks_like_full_name(const std::string& text) {
  const Texts words = split(text, " ");
  return words.size() >= 2 && words.size() <= 3 && std::ranges::all_of(words, [](std::string_view word) {
           return (!is_ascii(word[0]) || word[0] != to_lower(word[0])) && word != to_upper(word);
         });
}

bool holds_personal_text(const ColumnProfile& column, const Distinct& texts, const Words& table) {
  constexpr std::string_view things =
      "city town country nation state province region territory area market store shop branch warehouse location "
      "category subcategory type kind class segment status stage mode method channel source product item brand plan "
      "tier department team group campaign genre title priority";
  if (column.type != Type::String || column.stored_time != StoredTime::None) return false;
  const bool is_of_things = has_any(column.words, things) || (column.words == Words{"name"} && has_any(table, things));
  return std::ranges::any_of(texts, looks_like_contact) || (!is_of_things && is_mostly(texts, looks_like_full_name));
}

/// One stray value makes a whole column of a CSV file text, and it would then have no sum and no grains.
std::optional<Warning> doubt_about(const ColumnProfile& column, const Distinct& texts, const ListedTable& table) {
  const bool is_named_as_date = !column.words.empty() && column.words.back() == "date" && !has_any(column.words, "to");
  if (is_named_as_date && is_numeric(column.type) && column.stored_time == StoredTime::None && !texts.empty()) {
    return Warning{"date_as_number",
                   fmt::format("The column '{}' of {} is named as a date, but holds numbers such as {}. In a "
                               "spreadsheet, format it as a date before you save it.",
                               column.name, table.name, *texts.begin())};
  }
  const auto is_figure = [](const std::string& text) {
    return std::ranges::any_of(text, is_digit) && std::ranges::none_of(text, is_letter);
  };
  const auto has_leading_zero = [](const std::string& text) {
    return text.starts_with('0') && std::ranges::all_of(text, is_digit);
  };
  if (column.type != Type::String || column.stored_time != StoredTime::None || names_an_identifier(column.words) ||
      !is_mostly(texts, is_figure) || std::ranges::any_of(texts, has_leading_zero)) {
    return std::nullopt;
  }
  const auto stray = std::ranges::find_if_not(texts, is_figure);
  const bool may_show = stray != texts.end() && !column.looks_personal;
  return Warning{
      "figures_as_text",
      fmt::format("The column '{}' of {} looks like numbers or dates, but is text{}. It can't be summed or "
                  "cut into periods until the data is mended, or its field casts it.",
                  column.name, table.name, may_show ? fmt::format(", and holds '{}'", excerpt(*stray)) : "")};
}

void find_range(ColumnProfile& column, const Distinct& texts) {
  if (texts.empty()) return;
  if (is_numeric(column.type)) {
    const auto [least, greatest] = std::ranges::minmax_element(texts, {}, number_in<double>);
    column.least = *least;
    column.greatest = *greatest;
  } else if (is_calendar(column.type) || column.stored_time != StoredTime::None) {
    column.least = *texts.begin();
    column.greatest = *texts.rbegin();
  }
}

/// Of the names that all start with one short word, such as l_ or ps_, that word is no part of the meaning.
void read_names(std::vector<ColumnProfile>& columns) {
  for (ColumnProfile& column : columns) column.words = parted_words_in(column.name);
  const auto has_prefix = [&](const ColumnProfile& column) {
    return column.words.size() > 1 && column.words[0].size() <= 2 && column.words[0] == columns[0].words[0];
  };
  if (columns.size() < 2 || !std::ranges::all_of(columns, has_prefix)) return;
  for (ColumnProfile& column : columns) column.words.erase(column.words.begin());
}

class Profiler {
 public:
  Profiler(const ListedTable& table, Survey& survey)
      : survey_(survey), table_words_(parted_words_in(table.name)), profile_{table} {}

  TableProfile profile() && {
    std::vector<ColumnProfile> columns;
    for (const Column& column : survey_.columns(profile_.table)) {
      columns.push_back({.name = column.name, .type = column.type});
    }
    read_names(columns);
    const std::int64_t rows = survey_.count_rows(profile_.table);
    profile_.rows = std::min(rows, survey_.max_rows());
    profile_.has_more_rows = rows > profile_.rows;
    bisect<ColumnProfile>(
        columns, [&](auto some) { sample(some); },
        [&](const ColumnProfile& column, const Error& error) {
          profile_.warnings.push_back(
              {"column_skipped", std::string(trim(fmt::format("The column '{}' of {} can't be read. {} {}", column.name,
                                                              profile_.table.name, error.message, error.hint)))});
        });
    return std::move(profile_);
  }

 private:
  void sample(std::span<const ColumnProfile> columns) {
    TableColumns wanted{profile_.table};
    for (const ColumnProfile& column : columns) wanted.names.push_back(column.name);
    Sampling sampling;
    survey_.read(wanted, sampled_rows, sampling);
    profile_.sampled = sampling.rows;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      describe(profile_.columns.emplace_back(columns[i]), sampling.columns[i]);
    }
  }

  void describe(ColumnProfile& column, ColumnSample& sample) {
    Distinct& texts = sample.texts;
    column.nulls = sample.nulls;
    column.distinct = std::ssize(texts);
    column.has_empty_text = texts.erase("") > 0;
    column.type = actual_type(column.type, sample);
    column.stored_time = stored_time_of(column, texts);
    find_range(column, texts);
    const bool is_personal_by_name = names_personal_data(column.words, table_words_);
    column.looks_personal = is_personal_by_name || holds_personal_text(column, texts, table_words_);
    const std::optional<Warning> doubt =
        is_personal_by_name ? std::nullopt : doubt_about(column, texts, profile_.table);
    if (doubt) profile_.warnings.push_back(*doubt);
    const bool is_label = column.type == Type::String && column.stored_time == StoredTime::None && !doubt &&
                          (!names_an_identifier(column.words) || column.words.back() == "code");
    if (is_label && !column.looks_personal && !profile_.has_more_rows && is_listable(texts)) {
      list_values(column, std::move(texts));
    }
  }

  static bool is_listable(const Distinct& texts) {
    const auto is_short = [](const std::string& text) {
      return text.size() <= max_listed_bytes && is_utf8(text) && !text.contains('\0');
    };
    return texts.size() <= max_listed_values && std::ranges::all_of(texts, is_short);
  }

  void list_values(ColumnProfile& column, Distinct texts) {
    try {
      // One more tells a longer list, and another may be the empty text.
      if (profile_.sampled < profile_.rows) {
        texts.insert_range(survey_.values({profile_.table, {column.name}}, max_listed_values + 2));
      }
    } catch (const Error& error) {
      // Some kinds of text, such as PostgreSQL's json, can't be compared.
      if (ends_the_run(error)) throw;
      return;
    }
    column.has_empty_text |= texts.erase("") > 0;
    column.looks_personal = holds_personal_text(column, texts, table_words_);
    if (column.looks_personal || !is_listable(texts) || texts.empty()) return;
    if (column.has_empty_text) texts.emplace();
    column.values.assign(texts.begin(), texts.end());
  }

  Survey& survey_;
  Words table_words_;
  TableProfile profile_;
};

}  // namespace

std::string_view name_of(StoredTime time) {
  constexpr std::array names = {"",         "YYYY-MM",     "YYYY-MM-DD", "ISO 8601", "ISO 8601 with an offset",
                                "YYYYMMDD", "Unix seconds"};
  return names.at(std::to_underlying(time));
}

TableProfile profile_of(const ListedTable& table, Survey& survey) {
  return Profiler(table, survey).profile();
}

}  // namespace steelyard
