#include "knowledge/words.h"

#include <utf8proc.h>

#include <cstdint>

#include "base/names.h"
#include "base/text.h"

namespace steelyard::knowledge {
namespace {

enum class Script : std::uint8_t { None, Spaced, Ideographic };

Script script_of(std::int32_t code) {
  const utf8proc_category_t category = code < 0 ? UTF8PROC_CATEGORY_CN : utf8proc_category(code);
  // Letters, marks and numbers.
  if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO) return Script::None;
  return is_ideograph(code) ? Script::Ideographic : Script::Spaced;
}

void add_spaced(std::string_view run, std::vector<std::string>& words) {
  const auto is_capital = [](char c) { return to_lower(c) != c; };
  const auto is_small = [](char c) { return to_upper(c) != c; };
  std::size_t start = 0;
  for (std::size_t i = 1; i < run.size(); ++i) {
    if (!is_capital(run[i]) || !is_small(run[i - 1])) continue;
    words.push_back(fold(run.substr(start, i - start)));
    start = i;
  }
  if (start > 0) words.push_back(fold(run.substr(start)));
  words.push_back(fold(run));
}

void add_ideographs(std::string_view run, std::vector<std::string>& words) {
  for (std::string previous; !run.empty(); run.remove_prefix(previous.size())) {
    const std::string next(run.substr(0, first_character(run).bytes));
    if (!previous.empty()) words.push_back(previous + next);
    previous = words.emplace_back(next);
  }
}

}  // namespace

std::vector<std::string> words_in(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    const Script script = script_of(first_character(text).code);
    std::size_t size = 0;
    while (size < text.size()) {
      const Character next = first_character(text.substr(size));
      if (script_of(next.code) != script) break;
      size += next.bytes;
    }
    if (script == Script::Spaced) add_spaced(text.substr(0, size), words);
    if (script == Script::Ideographic) add_ideographs(text.substr(0, size), words);
    text.remove_prefix(size);
  }
  return words;
}

bool is_filler(std::string_view word) {
  return has_word(
      "a about an and any are as at be by can did do does each for from has have how i in is it its me my of on or our "
      "per s should so that the their there this to us was we were what when where which who why with",
      word);
}

}  // namespace steelyard::knowledge
