// The ways in which people and spreadsheets write numbers, dates and truth values.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/type.h"

namespace steelyard::csv {

/// Writes the text of a Cell to the empty `out`, and returns its type; Unknown where `text` is not written this way.
using Reading = Type (*)(std::string_view text, std::string& out);

/// Truth values; numbers with a decimal point, then with a decimal comma; dates with the day first, then the month.
extern const std::array<Reading, 5> readings;

/// The symbol beside a number that one of them has read; empty where there is none.
std::string_view currency_in(std::string_view number);

/// Whether `text` stands for a missing value in a column of numbers or dates.
bool is_placeholder(std::string_view text);

}  // namespace steelyard::csv
