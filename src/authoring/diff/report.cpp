#include "authoring/diff/report.h"

#include <fmt/format.h>

#include "authoring/yaml_writer.h"
#include "base/text.h"
#include "result/harmless.h"

namespace steelyard {
namespace {

/// A comment on GitHub holds 65,536 characters, and there are three sections.
constexpr std::size_t max_section_bytes = 20'000;

std::string_view past_tense(Edit::Action action) {
  return action == Edit::Action::Add ? "added" : action == Edit::Action::Remove ? "removed" : "changed";
}

Json numbers_json(const Numbers& numbers) {
  Json json = Json::object({{"compared", numbers.compared}, {"differing", numbers.differing}});
  json.set_unless_blank("note", numbers.note);
  if (numbers.differing > 0) json.set("columns", numbers.columns).set("rows", Json::array(numbers.rows));
  return json;
}

Json json_of(const Breakage& breakage, const Changes& /*changes*/) {
  Json json = Json::object({{"query", breakage.query}, {"error", breakage.error.to_json()}});
  if (breakage.others > 0) json.set("others", breakage.others);
  return json;
}

Json json_of(const MeaningChange& change, const Changes& changes) {
  Json json = Json::object({{"kind", change.kind}, {"name", change.name}, {"effect", change.effect}});
  Json causes;
  for (const std::size_t cause : change.causes) {
    causes.push(changes.edits[cause].kind + ' ' + changes.edits[cause].name);
  }
  json.set_unless_blank("because", std::move(causes));
  if (change.numbers) return json.set("query", change.numbers->query).set("numbers", numbers_json(*change.numbers));
  return change.queries.empty() ? json : json.set("query", change.queries.front());
}

Json json_of(const ObjectEdit& edit, const Changes& /*changes*/) {
  Json json = Json::object({{"action", past_tense(edit.action)}, {"kind", edit.kind}, {"name", edit.name}});
  Json before;
  Json after;
  for (const ObjectEdit::Key& key : edit.keys) {
    if (!key.before.is_null()) before.set(key.name, key.before);
    if (!key.after.is_null()) after.set(key.name, key.after);
  }
  return json.set_unless_blank("before", std::move(before)).set_unless_blank("after", std::move(after));
}

/// A code span, in which nothing is markup, a link or a mention.
std::string as_code(std::string_view text) {
  const std::string shown = harmless(excerpt(text, 300));
  std::string fence = "`";
  while (shown.contains(fence)) fence += '`';
  const std::string_view pad = fence.size() > 1 || shown.empty() ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, pad, shown);
}

std::string value_as_code(const Json& value) {
  return as_code(value.is_string() ? value.text() : yaml_flow(value));
}

/// Words of ours with a model's names among them.
std::string as_prose(std::string_view text) {
  std::string escaped;
  for (const char c : harmless(text)) {
    if (std::string_view("\\`*[]<>&~$").contains(c)) escaped += '\\';
    escaped += c;
    if (c == '@') escaped += "&#8203;";
  }
  return escaped;
}

std::string table_row(const std::vector<std::string>& cells) {
  std::string row = "  |";
  for (const std::string& cell : cells) {
    row += ' ';
    for (const char c : cell) row += c == '|' ? "\\|" : std::string_view(&c, 1);
    row += " |";
  }
  return row + '\n';
}

std::string numbers_markdown(const Numbers& numbers) {
  const std::string query = value_as_code(numbers.query);
  const std::string note = numbers.note.empty() ? "" : ' ' + as_code(numbers.note);
  if (numbers.differing == 0) {
    return fmt::format("  {}{}{}\n", query, numbers.compared > 0 || note.empty() ? " gives the same rows today." : "",
                       note);
  }
  std::vector<std::string> cells;
  cells.reserve(numbers.columns.size());
  for (const std::string& column : numbers.columns) cells.push_back(as_prose(column));
  std::string text = '\n' + table_row(cells);
  cells.assign(cells.size() - 2, "---");
  cells.insert(cells.end(), 2, "--:");
  text += table_row(cells);
  for (const Json& row : numbers.rows) {
    cells.clear();
    for (const Json& value : row.items()) {
      cells.push_back(value.is_null() ? "NULL" : value.is_string() ? as_prose(excerpt(value.text())) : value.text());
    }
    text += table_row(cells);
  }
  if (numbers.compared > 1 || !note.empty()) {
    text += fmt::format("\n  {} of {} rows of {} differ.{}\n", numbers.differing, numbers.compared, query, note);
  }
  return text + '\n';
}

std::string markdown_of(const Breakage& breakage, const Changes& /*changes*/) {
  return fmt::format("- {}{}: {}\n", value_as_code(breakage.query),
                     breakage.others > 0 ? fmt::format(" and {} more", breakage.others) : "",
                     as_prose(excerpt(breakage.error.message, 400)));
}

std::string markdown_of(const MeaningChange& change, const Changes& changes) {
  std::vector<std::string> causes;
  for (const std::size_t cause : change.causes) {
    const ObjectEdit& edit = changes.edits[cause];
    if (edit.name != change.name) causes.push_back(edit.kind + ' ' + as_code(edit.name));
  }
  return fmt::format("- {} {}{}{}.\n{}", as_code(change.name), as_prose(change.effect),
                     causes.empty() ? "" : ", through ", join(causes, ", "),
                     change.numbers ? numbers_markdown(*change.numbers) : "");
}

std::string markdown_of(const ObjectEdit& edit, const Changes& /*changes*/) {
  std::string text = fmt::format("- {} {} is {}.\n", edit.kind, as_code(edit.name), past_tense(edit.action));
  for (const auto& [key, before, after] : edit.keys) {
    if (edit.action == Edit::Action::Remove || (edit.action == Edit::Action::Add && is_wording(key))) continue;
    const std::string old = before.is_null() ? "" : value_as_code(before) + " → ";
    text += fmt::format("  - {}: {}{}\n", as_prose(key), old, after.is_null() ? "removed" : value_as_code(after));
  }
  return text;
}

std::string section(std::string_view title, const auto& items, const Changes& changes) {
  if (items.empty()) return {};
  std::string text = fmt::format("\n### {}\n\n", title);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string item = markdown_of(items[i], changes);
    if (text.size() + item.size() > max_section_bytes) {
      return text + fmt::format("- And {} more, which `--format json` lists.\n", items.size() - i);
    }
    text += item;
  }
  if (text.ends_with("\n\n")) text.pop_back();
  return text;
}

std::string summary_of(const Changes& changes) {
  if (changes.edits.empty()) return "The model is the same.";
  std::size_t queries = 0;
  for (const Breakage& breakage : changes.breakages) queries += 1 + breakage.others;
  const auto counted = [](std::size_t count, std::string_view one, std::string_view several) {
    return count == 0 ? fmt::format("no {}", one) : fmt::format("{} {}", count, count == 1 ? one : several);
  };
  return fmt::format("With {}, {} and {}.", counted(changes.edits.size(), "object edited", "objects edited"),
                     counted(changes.meanings.size(), "meaning changes", "meanings change"),
                     counted(queries, "query stops working", "queries stop working"));
}

void add_list(Json& response, std::string_view key, const auto& items, const Changes& changes, std::size_t most) {
  Json list;
  for (const auto& item : std::span(items).first(std::min(items.size(), most))) list.push(json_of(item, changes));
  response.set_unless_blank(key, std::move(list));
  if (items.size() > most) response.set(fmt::format("{}_total", key), items.size());
}

}  // namespace

void add_effects(Json& response, const Changes& changes, std::size_t most) {
  add_list(response, "breaks", changes.breakages, changes, most);
  add_list(response, "changes", changes.meanings, changes, most);
}

Json changes_as_json(const Changes& changes, std::string_view base, std::size_t most) {
  Json json = Json::object({{"base", base}, {"same", changes.edits.empty()}});
  add_effects(json, changes, most);
  add_list(json, "edits", changes.edits, changes, most);
  return json;
}

std::string changes_as_markdown(const Changes& changes, std::string_view base) {
  return fmt::format("## Changes to the model since {}\n\n{}\n{}{}{}", as_code(base), summary_of(changes),
                     section("Queries that stop working", changes.breakages, changes),
                     section("Meanings that change", changes.meanings, changes),
                     section("Edits", changes.edits, changes));
}

}  // namespace steelyard
