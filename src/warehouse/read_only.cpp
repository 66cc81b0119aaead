#include "warehouse/read_only.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/text.h"
#include "result/text_rows.h"

namespace steelyard {
namespace {

bool is_keyword_character(char c) {
  return c == '_' || is_letter(c);
}

/// Skips only the comments that every warehouse ends in the same place.
std::string_view first_word(std::string_view sql) {
  for (;;) {
    sql.remove_prefix(std::min(sql.find_first_not_of(" \t\r\n("), sql.size()));
    const bool is_block = sql.starts_with("/* ") || sql.starts_with("/*\n");
    if (!is_block && !sql.starts_with("--")) return {sql.begin(), std::ranges::find_if_not(sql, is_keyword_character)};
    const std::size_t end = sql.find(is_block ? "*/" : "\n", 2);
    if (end == std::string_view::npos) return {};
    const std::string_view comment = trim(sql.substr(2, end - 1));
    if (is_block ? comment.contains("/*") : comment.contains('\r') || comment.ends_with('\\')) return {};
    sql.remove_prefix(end + (is_block ? 2 : 1));
  }
}

bool holds_word(std::string_view text, std::string_view word) {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if (end == text.size() || !is_keyword_character(text[end])) return true;
  }
  return false;
}

}  // namespace

Error not_one_select() {
  return {"warehouse_error", "Only a single SELECT statement may run on the warehouse.",
          "A dataset's `source` must be a table or one query that only reads."};
}

std::string_view without_ending(std::string_view sql) {
  return sql.substr(0, sql.find_last_not_of("; \t\r\n") + 1);
}

void require_query(std::string_view sql) {
  const std::string word = to_lower(first_word(sql));
  if (word != "select" && word != "with") throw not_one_select();
}

void require_one_statement(std::string_view sql) {
  sql = without_ending(sql);
  if (!sql.contains(';')) return;
  // Warehouses agree on where a quote ends only if there are no comments, escapes or other kinds of quote.
  if (sql.contains('\\') || sql.contains("'''") || sql.contains(R"(""")")) throw not_one_select();
  for (std::size_t i = 0; i < sql.size(); ++i) {
    const std::string_view pair = sql.substr(i, 2);
    if (std::string_view(";#$[").contains(sql[i]) || pair == "--" || pair == "/*" || pair == "//") {
      throw not_one_select();
    }
    if (std::string_view("'\"`").contains(sql[i])) i = std::min(sql.find(sql[i], i + 1), sql.size());
  }
}

void require_reading_query(std::string_view sql, const std::function<void(std::string_view, RowSink&)>& run) {
  require_query(sql);
  constexpr std::array<std::string_view, 6> writing = {"insert", "update", "delete", "merge", "into", "call"};
  if (std::ranges::none_of(writing, [text = to_lower(sql)](auto word) { return holds_word(text, word); })) return;
  TextRows none;
  run(fmt::format("SELECT 1 FROM (\n{}\n) q WHERE 1 = 0", without_ending(sql)), none);
}

}  // namespace steelyard
