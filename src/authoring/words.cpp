#include "authoring/words.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "base/names.h"
#include "base/text.h"
#include "language/tokens.h"
#include "sql/parser.h"

namespace steelyard {
namespace {

constexpr std::string_view people =
    "person people user customer client employee staff member contact patient student teacher doctor author owner "
    "manager rep salesperson salesman agent clerk driver passenger guest buyer seller recipient sender assignee lead "
    "candidate applicant subscriber donor player actor account cust emp";

bool is_capital(char c) {
  return c != to_lower(c);
}

bool is_small_letter(char c) {
  return c != to_upper(c);
}

/// Beyond ASCII, all but the blocks of signs and punctuation.
bool belongs_in_word(std::int32_t code) {
  if (code >= 0 && code < 0x80) return is_alphanumeric(static_cast<char>(code));
  return code >= 0xC0 && (code < 0x2000 || code > 0x303F) && (code < 0xFE00 || code > 0xFF20) && code < 0x1F000;
}

/// As in orderDate and HTTPStatus, but not in IDs.
bool starts_camel_word(std::string_view name, std::size_t at) {
  if (at == 0 || !is_capital(name[at])) return false;
  const bool opens_word = at + 2 < name.size() && is_small_letter(name[at + 1]) && is_small_letter(name[at + 2]);
  return is_small_letter(name[at - 1]) || opens_word;
}

/// The length of a well-known word that ends `word`, after three letters or more; else 0.
std::size_t glued_ending(std::string_view word) {
  constexpr std::string_view whole_words =
      "liquid hybrid android squid monkey turkey hockey donkey whiskey jockey candidate validate mandate prototype "
      "solid fluid rapid avoid covid";
  if (is_among(word, whole_words) || word.ends_with("paid") || word.ends_with("valid")) return 0;
  for (const std::string_view ending :
       split("id key date price cost amount qty number name status priority mode flag segment type code", " ")) {
    if (word.size() >= ending.size() + 3 && word.ends_with(ending)) return ending.size();
  }
  return 0;
}

}  // namespace

Words words_in(std::string_view name) {
  Words words(1);
  for (std::size_t at = 0; at < name.size();) {
    const auto [code, bytes] = first_character(name.substr(at));
    if (!belongs_in_word(code) || starts_camel_word(name, at)) words.emplace_back();
    if (belongs_in_word(code)) words.back() += name.substr(at, bytes);
    if (code == '%' || code == '#') words.insert(words.end(), {code == '%' ? "pct" : "no", ""});
    at += bytes;
  }
  std::erase(words, "");
  for (std::string& word : words) word = fold(word);
  return words;
}

Words parted_words_in(std::string_view name) {
  Words parted;
  for (const std::string& word : words_in(name)) {
    const std::size_t cut = word.size() - glued_ending(word);
    parted.push_back(word.substr(0, cut));
    if (cut < word.size()) parted.push_back(word.substr(cut));
  }
  return parted;
}

std::string singular_of(std::string_view word) {
  if (word == "people") return "person";
  if (word == "movies" || word == "cookies") return std::string(word.substr(0, word.size() - 1));
  const bool is_plural = word.ends_with('s') && word != "series" && word != "news";
  return is_plural ? language::stem_of(word) : std::string(word);
}

std::string noun_key(std::span<const std::string> words) {
  std::string key;
  for (const std::string& word : words) key += singular_of(word);
  return key;
}

bool is_among(std::string_view word, std::string_view list) {
  return has_word(list, word) || has_word(list, singular_of(word));
}

bool has_any(std::span<const std::string> words, std::string_view list) {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_among(word, list); });
}

bool parses_as_name(std::string_view text) {
  try {
    Arena arena;
    return sql::parse(text, arena).kind == sql::Syntax::Kind::Name;
  } catch (const Error&) {
    return false;
  }
}

bool names_an_identifier(std::span<const std::string> words) {
  if (words.empty()) return false;
  return has_word("id key sk pk fk uuid guid ref code no nr num number sku isbn ean", words.back()) ||
         words.front() == "id";
}

bool names_a_secret(std::span<const std::string> words) {
  const bool is_access_key = has_any(words, "api private access") && has_any(words, "key");
  return is_access_key || has_any(words, "password passwd pwd passphrase secret salt cvv cvc") ||
         (!words.empty() && words.back() == "token");
}

bool names_personal_data(std::span<const std::string> words, std::span<const std::string> table) {
  constexpr std::string_view personal =
      "email mail phone telephone tel mobile fax address addr street zip postal postcode ssn passport licence license "
      "iban birth birthday dob ip login salary wage religion ethnicity race diagnosis comment note remark message "
      "latitude longitude lat lon lng";
  if (words.empty()) return false;
  if (names_a_secret(words) || has_any(words, personal) || is_among(words.back(), people) || words.back() == "by") {
    return true;
  }
  if (words.back() == "number" || words.back() == "no") return has_any(words, "card account tax security");
  if (words.back() != "name") return false;
  return words.size() == 1
             ? has_any(table, people)
             : has_any(words, people) || has_any(words, "first last middle full given family sur nick fore display");
}

}  // namespace steelyard
