#include "warehouse/csv/readings.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/ascii.h"
#include "base/calendar.h"
#include "base/number_text.h"
#include "base/text.h"
#include "result/cell_text.h"

namespace steelyard::csv {
namespace {

using Words = std::initializer_list<std::string_view>;

const Words currencies = {"$", "€", "£", "¥", "₹"};

/// Consumes a text from its ends.
struct Scanner {
  bool take(Words any_of) {
    const auto* found = std::ranges::find_if(any_of, [&](auto word) { return rest.starts_with(word); });
    if (found != any_of.end()) rest.remove_prefix(found->size());
    return found != any_of.end();
  }

  bool take_last(Words any_of) {
    const auto* found = std::ranges::find_if(any_of, [&](auto word) { return rest.ends_with(word); });
    if (found != any_of.end()) rest.remove_suffix(found->size());
    return found != any_of.end();
  }

  std::string_view take_while(bool (*wanted)(char)) {
    const std::string_view run(rest.begin(), std::ranges::find_if_not(rest, wanted));
    rest.remove_prefix(run.size());
    return run;
  }

  std::string_view digits() { return take_while(is_digit); }

  std::string_view rest;
};

Type read_boolean(std::string_view text, std::string& out) {
  out = to_lower(text.substr(0, 6));
  return out == "true" || out == "false" ? Type::Boolean : Type::Unknown;
}

/// Takes a sign, accountants' brackets and a currency symbol from around a number. True if it is negative.
bool take_decoration(Scanner& scanner) {
  const std::string_view text = scanner.rest;
  if (is_digit(text.front()) && is_digit(text.back())) return false;
  const Words minuses = {"-", "−"};
  const Words spaces = {" ", "\u00A0"};
  bool negative = text.starts_with('(') && text.ends_with(')') && scanner.take({"("}) && scanner.take_last({")"});
  negative = negative || scanner.take(minuses) || scanner.take_last(minuses);
  if (scanner.take(currencies)) {
    scanner.take(spaces);
    negative = negative || scanner.take(minuses);
  } else if (scanner.take_last(currencies)) {
    scanner.take_last(spaces);
  }
  return negative;
}

Type read_number(std::string_view text, std::string& out, std::string_view mark, std::string_view thousands) {
  if (text == "NaN" || text == "Infinity" || text == "-Infinity" || text == "inf" || text == "-inf") {
    out = text;
    return Type::Float;
  }
  Scanner scanner{text};
  if (take_decoration(scanner)) out += '-';
  const std::string_view lead = scanner.digits();
  // 007 is a code, and would lose its zeros.
  if (lead.size() > 1 && lead.front() == '0') return Type::Unknown;
  out += lead.empty() ? "0" : lead;
  const bool may_group = !lead.empty() && lead.size() <= 3 && lead != "0";
  while (may_group && !scanner.rest.empty() && scanner.take({thousands, "\u00A0", "\u202F", "'", "’"})) {
    const std::string_view group = scanner.digits();
    if (group.size() != 3) return Type::Unknown;
    out += group;
  }
  Type type = lead.empty() ? Type::Unknown : Type::Integer;
  if (scanner.take({mark})) {
    const std::string_view fraction = scanner.digits();
    out.append(".").append(fraction);
    type = fraction.empty() ? Type::Unknown : Type::Decimal;
  }
  // 12E3 is more likely a code, but nothing else has a fraction or a sign beside its E.
  if (const std::string_view exponent = scanner.rest; type != Type::Unknown && scanner.take({"e", "E"})) {
    const bool is_clear = scanner.take({"+", "-"}) || type == Type::Decimal;
    out += exponent;
    type = is_clear && !scanner.digits().empty() ? Type::Float : Type::Unknown;
  }
  return scanner.rest.empty() ? type : Type::Unknown;
}

/// The number of an English month, from its name or the start of it; empty for any other word.
std::string month_named(std::string_view word) {
  constexpr auto months =
      std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                       "september", "october", "november", "december"});
  const auto* found =
      std::ranges::find_if(months, [start = to_lower(word)](auto name) { return name.starts_with(start); });
  return word.size() < 3 || found == months.end() ? "" : std::to_string(found - months.begin() + 1);
}

/// Takes a date in three parts, and gives it as ISO 8601 would; what is no date gives a text that is none either.
std::string take_date(Scanner& scanner, bool day_first) {
  const std::string_view first = scanner.take_while(is_alphanumeric);
  const char separator = scanner.rest.empty() ? ' ' : scanner.rest.front();
  if (!scanner.take({"/", "-", ".", " "})) return {};
  const std::string_view second = scanner.take_while(is_alphanumeric);
  if (!scanner.take({std::string_view(&separator, 1), ", "})) return {};
  const std::string_view third = scanner.digits();
  if (first.empty() || second.empty()) return {};

  const auto iso = [](std::string_view year, std::string_view month, std::string_view day) {
    const std::string_view century = year.size() != 2 ? "" : year < "69" ? "20" : "19";
    return fmt::format("{}{}-{:0>2}-{:0>2}", century, year, month, day);
  };
  if (!is_digit(first.front())) return iso(third, month_named(first), second);
  if (!is_digit(second.front())) return iso(third, month_named(second), first);
  if (separator == ' ') return {};
  if (first.size() == 4) return iso(first, second, third);
  // With a short year, 1.2.10 may be a version, and 24-01-05 may start with its year.
  if (third.size() != 4 && separator != '/') return {};
  return day_first || separator == '.' ? iso(third, second, first) : iso(third, first, second);
}

/// `9:05`, `9:05:30 PM` or a time of ISO 8601, as the last.
std::string iso_time(Scanner scanner) {
  const bool is_pm = scanner.take_last({" PM", " pm"});
  const bool has_twelve_hours = is_pm || scanner.take_last({" AM", " am"});
  const std::string_view zone = scanner.take_last({" UTC"}) ? "Z" : "";
  int hour = number_in<int>(scanner.digits()).value_or(24);
  if (has_twelve_hours && hour <= 12) hour = hour % 12 + (is_pm ? 12 : 0);
  return fmt::format("T{:02}{}{}", hour, scanner.rest, zone);
}

Type read_date(std::string_view text, std::string& out, bool day_first) {
  std::string respelled;
  std::optional<Moment> moment = Moment::parse(text);
  if (!moment) {
    Scanner scanner{text};
    respelled = take_date(scanner, day_first);
    respelled += scanner.take({", ", " ", "T"}) ? iso_time(scanner) : std::string(scanner.rest);
    if (respelled.size() < 10 || scanner.rest.size() == text.size()) return Type::Unknown;
    moment = Moment::parse(text = respelled);
  }
  if (!moment) return Type::Unknown;
  const std::string_view time = trim(text).substr(10);
  if (time.empty()) {
    append_date(out, moment->microseconds / microseconds_per_day);
    return Type::Date;
  }
  const Type type = time.find_first_of("Zz+-") == std::string_view::npos ? Type::DateTime : Type::DateTimeTz;
  append_timestamp(out, moment->microseconds, type);
  return type;
}

}  // namespace

const std::array<Reading, 5> readings = {
    read_boolean,
    [](std::string_view text, std::string& out) { return read_number(text, out, ".", ","); },
    [](std::string_view text, std::string& out) { return read_number(text, out, ",", "."); },
    [](std::string_view text, std::string& out) { return read_date(text, out, true); },
    [](std::string_view text, std::string& out) { return read_date(text, out, false); },
};

std::string_view currency_in(std::string_view number) {
  if (is_digit(number.front()) && is_digit(number.back())) return {};
  const auto* found = std::ranges::find_if(currencies, [&](auto symbol) { return number.contains(symbol); });
  return found == currencies.end() ? "" : *found;
}

bool is_placeholder(std::string_view text) {
  if (text.size() > 4 || (!text.empty() && is_digit(text.back()))) return false;
  constexpr auto placeholders = std::to_array<std::string_view>({"", "-", "na", "n/a", "#n/a", "null", "none", "\\n"});
  return std::ranges::contains(placeholders, to_lower(text));
}

}  // namespace steelyard::csv
