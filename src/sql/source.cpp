#include "sql/source.h"

#include <fmt/format.h>

#include <utility>

#include "base/text.h"
#include "sql/lexer.h"

namespace steelyard::sql {
namespace {

bool writes(const Token& token, const Token& next) {
  return ((token.is("INSERT") || token.is("MERGE")) && next.is("INTO")) || (token.is("DELETE") && next.is("FROM")) ||
         (token.is("UPDATE") && next.is_name() && !next.is("FROM") && !next.is("AS"));
}

/// A courtesy that gives a clear message early. What keeps data safe is the read-only connection.
Source checked_query(std::string_view text, Lexer& lexer, Token token, Token next, Arena& arena) {
  std::vector<Identifier> mentions;
  int depth = 0;
  std::size_t length = 0;
  for (Token previous; token.kind != Token::Kind::End;
       previous = std::exchange(token, std::exchange(next, lexer.next()))) {
    if (token.is(";") && next.kind == Token::Kind::End) break;
    if (token.is(";")) refuse_expression("The query holds more than one statement.", "Keep one SELECT.");
    if ((previous.is("(") || previous.is(")")) && writes(token, next)) {
      refuse_expression(fmt::format("The query writes, with `{}`.", token.written), "A source may only read.");
    }
    if (token.is_name()) mentions.push_back({token.value});
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    if (depth < 0) break;
    length = token.written.end() - text.begin();
  }
  if (depth != 0) refuse_expression("The query's parentheses don't match.");
  return {.query = text.substr(0, length), .mentions = arena.copy(std::span<const Identifier>(mentions))};
}

std::span<const Identifier> table_name(std::string_view text, Arena& arena) {
  const auto refuse = [] {
    refuse_expression("It is neither a table name of one to three parts nor a query.",
                      "Write schema.table, with double quotes around an unusual name, or SELECT ...");
  };
  std::vector<Identifier> parts;
  while (true) {
    std::size_t length = std::min(text.find('.'), text.size());
    if (text.starts_with('"') || text.starts_with('`')) {
      const Vendor vendor;
      const Token name = Lexer(text, arena, vendor).next();
      length = name.written.size();
      // BigQuery puts a whole path between one pair of backticks.
      for (const std::string_view part : text[0] == '`' ? split(name.value, ".") : std::vector{name.value}) {
        parts.push_back({part, true});
      }
    } else {
      parts.push_back({trim(text.substr(0, length))});
      if (parts.back().text.empty() || parts.back().text.find_first_of("();'\"\n") != std::string_view::npos) refuse();
    }
    text.remove_prefix(length);
    if (parts.size() > 3 || (!text.empty() && text[0] != '.')) refuse();
    if (text.empty()) return arena.copy(std::span<const Identifier>(parts));
    text.remove_prefix(1);
  }
}

}  // namespace

Source parse_source(std::string_view text, Arena& arena) {
  text = trim(text);
  const Vendor vendor;
  Lexer lexer(text, arena, vendor);
  const Token first = lexer.next();
  const Token second = lexer.next();
  const bool opens_query =
      first.is("(") || first.is("SELECT") || first.is("WITH") || first.is("FROM") || first.is("VALUES");
  if (opens_query && second.kind != Token::Kind::End && !second.is(".")) {
    return checked_query(text, lexer, first, second, arena);
  }
  const std::span<const Identifier> name = table_name(text, arena);
  return {.name = name, .mentions = name};
}

}  // namespace steelyard::sql
