#include "cli/clients/toml_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/ascii.h"
#include "base/document.h"
#include "base/error.h"
#include "base/text.h"

namespace steelyard::cli {
namespace {

/// A [header], or a key with its value.
struct Statement {
  /// Of a key: its table's, then its own.
  TomlPath path;
  /// How much of the path is the table's.
  std::size_t table_depth = 0;
  Json value;
  std::size_t start = 0;
  std::size_t value_start = 0;
  std::size_t value_end = 0;
  /// Past its last line.
  std::size_t end = 0;

  bool is_header() const { return table_depth == path.size(); }
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text), at_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

  std::vector<Statement> statements() {
    std::vector<Statement> all;
    TomlPath table;
    while (skip_blank_lines(), at_ < text_.size()) {
      Statement statement{.start = at_};
      if (take("[")) {
        const bool is_array = take("[");
        statement.path = table = key();
        expect(is_array ? "]]" : "]");
      } else {
        (statement.path = table).append_range(key());
        expect("=");
        skip(" \t");
        statement.value_start = at_;
        statement.value = value(0);
        statement.value_end = at_;
      }
      statement.table_depth = table.size();
      skip_comment();
      if (at_ < text_.size()) expect("\n");
      statement.end = at_;
      all.push_back(std::move(statement));
    }
    return all;
  }

 private:
  TomlPath key() {
    TomlPath path;
    do {
      skip(" \t");
      const std::size_t start = at_;
      while (is_slug_character(peek())) ++at_;
      path.push_back(at_ > start ? std::string(text_.substr(start, at_ - start)) : string());
      skip(" \t");
    } while (take("."));
    return path;
  }

  Json value(std::size_t depth) {
    if (depth > max_document_depth) refuse();
    if (peek() == '"' || peek() == '\'') return string();
    if (take("[")) {
      Json list = Json::array();
      items_until("]", [&] { list.push(value(depth + 1)); });
      return list;
    }
    if (take("{")) {
      Json table = Json::object();
      items_until("}", [&] {
        const std::string name = join(key(), ".");
        expect("=");
        skip(" \t");
        table.set(name, value(depth + 1));
      });
      return table;
    }
    const std::string_view word = trim(text_.substr(at_, text_.find_first_of(",]}#\n", at_) - at_));
    if (word.empty()) refuse();
    at_ += word.size();
    return word == "true" || word == "false" ? Json(word == "true") : Json(word);
  }

  void items_until(std::string_view closing, auto&& read_item) {
    while (skip_blank_lines(), !take(closing)) {
      read_item();
      skip_blank_lines();
      if (take(",")) continue;
      expect(closing);
      return;
    }
  }

  std::string string() {
    const char quote = peek();
    if (quote != '"' && quote != '\'') refuse();
    const bool is_long = take(std::string(3, quote));
    const std::string closing(is_long ? 3 : 1, quote);
    const std::size_t start = is_long ? at_ : ++at_;
    while (!take(closing)) {
      if (at_ >= text_.size() || (peek() == '\n' && !is_long)) refuse();
      at_ += peek() == '\\' && quote == '"' ? 2 : 1;
    }
    while (is_long && peek() == quote) ++at_;
    const std::string_view content = text_.substr(start, at_ - closing.size() - start);
    if (quote == '\'' || is_long || !content.contains('\\')) return std::string(content);
    // YAML's quoted strings have all of TOML's escapes.
    return parse_yaml(fmt::format("\"{}\"", content)).front().text();
  }

  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  void skip(std::string_view any) { at_ = std::min(text_.find_first_not_of(any, at_), text_.size()); }

  void skip_comment() {
    skip(" \t\r");
    if (peek() == '#') at_ = std::min(text_.find('\n', at_), text_.size());
  }

  void skip_blank_lines() {
    do {
      skip_comment();
    } while (take("\n"));
  }

  bool take(std::string_view word) {
    const bool is_next = at_ < text_.size() && text_.substr(at_).starts_with(word);
    if (is_next) at_ += word.size();
    return is_next;
  }

  void expect(std::string_view word) {
    if (!take(word)) refuse();
  }

  [[noreturn]] void refuse() const {
    const auto line = 1 + std::ranges::count(text_.substr(0, at_), '\n');
    throw Error("invalid_document", "This is not TOML.").at_line(static_cast<int>(line));
  }

  std::string_view text_;
  std::size_t at_;
};

bool begins_with(const TomlPath& path, const TomlPath& start) {
  return std::ranges::mismatch(path, start).in2 == start.end();
}

/// Those in and below the table, in order.
std::vector<Statement> statements_of(std::string_view text, const TomlPath& table) {
  std::vector<Statement> all = Scanner(text).statements();
  for (const Statement& statement : all) {
    const bool overlaps = begins_with(statement.path, table) || begins_with(table, statement.path);
    if (statement.is_header() || !overlaps || statement.table_depth >= table.size()) continue;
    throw Error("invalid_document", fmt::format("`{}` is written inline.", join(statement.path, ".")),
                "Give each server a [header] of its own.");
  }
  std::erase_if(all, [&](const Statement& statement) { return !begins_with(statement.path, table); });
  return all;
}

std::string written_key(std::string_view key) {
  return std::ranges::all_of(key, is_slug_character) ? std::string(key) : Json(key).dump();
}

/// JSON's strings, numbers and booleans are TOML's too.
std::string written(const Json& value) {
  std::vector<std::string> parts;
  for (const Json& item : value.items()) parts.push_back(written(item));
  for (const auto& [key, part, line] : value.members()) parts.push_back(written_key(key) + " = " + written(part));
  if (value.is_array()) return '[' + join(parts, ", ") + ']';
  return value.is_object() ? "{ " + join(parts, ", ") + " }" : value.dump();
}

std::string with_setting(std::string text, const TomlPath& table, const std::string& key, const Json& value) {
  TomlPath path = table;
  path.push_back(key);
  const std::vector<Statement> own = statements_of(text, table);
  const auto old = std::ranges::find(own, path, &Statement::path);
  if (old != own.end() && old->is_header() && value.is_object()) return with_toml_settings(text, path, value);
  if (old != own.end() && !old->is_header() && !value.is_null()) {
    Json merged = value.is_object() && old->value.is_object() ? old->value : value;
    for (const Json::Member& member : value.members()) merged.set(member.key, member.value);
    return old->value == merged ? text
                                : text.replace(old->value_start, old->value_end - old->value_start, written(merged));
  }
  const auto is_below = [&](const Statement& statement) { return begins_with(statement.path, path); };
  if (const auto stale = std::ranges::find_last_if(own, is_below); !stale.empty()) {
    return with_setting(text.erase(stale.front().start, stale.front().end - stale.front().start), table, key, value);
  }
  if (value.is_null()) return text;
  const auto last = std::ranges::find_last(own, table.size(), &Statement::table_depth).begin();
  return text.insert(last->end,
                     fmt::format("{} = {}{}", written_key(key), written(value), text.contains("\r\n") ? "\r\n" : "\n"));
}

}  // namespace

Json read_toml_table(std::string_view text, const TomlPath& table) {
  Json found;
  for (const Statement& statement : statements_of(text, table)) {
    Json* place = &found;
    for (const std::string& key : std::span(statement.path).subspan(table.size())) {
      place = place->find(key) ? place->find(key) : place->set(key, {}).find(key);
    }
    if (place->is_null()) *place = statement.is_header() ? Json::object() : statement.value;
  }
  return found;
}

std::string with_toml_settings(std::string text, const TomlPath& table, const Json& settings) {
  const std::string line_end = text.contains("\r\n") ? "\r\n" : "\n";
  if (!text.empty() && !text.ends_with('\n')) text += line_end;
  if (!std::ranges::contains(statements_of(text, table), table, &Statement::path)) {
    std::vector<std::string> keys;
    for (const std::string& key : table) keys.push_back(written_key(key));
    text += fmt::format("{}[{}]{}", text.empty() ? "" : line_end, join(keys, "."), line_end);
  }
  for (const auto& [key, value, line] : settings.members()) text = with_setting(std::move(text), table, key, value);
  return text;
}

}  // namespace steelyard::cli
