#include "cli/clients/json_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/document.h"
#include "base/error.h"
#include "base/text.h"

namespace steelyard::cli {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view spaces = " \t\r\n";

std::size_t end_of_string(std::string_view text, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

/// Plain JSON with every value in its place: comments and trailing commas have become spaces.
std::string plain(std::string text, bool keeps_commas = false) {
  const auto blank = [&](std::size_t from, std::size_t to) {
    for (; from < std::min(to, text.size()); ++from) text[from] = text[from] == '\n' ? '\n' : ' ';
  };
  if (text.starts_with("\xEF\xBB\xBF")) blank(0, 3);
  std::size_t comma = npos;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "//") == 0) blank(at, text.find('\n', at));
    if (text.compare(at, 2, "/*") == 0 && text.find("*/", at + 2) != npos) blank(at, text.find("*/", at + 2) + 2);
    const char c = text[at];
    if ((c == '}' || c == ']') && comma != npos && !keeps_commas) text[comma] = ' ';
    if (!spaces.contains(c)) comma = c == ',' ? at : npos;
    if (c == '"') at = end_of_string(text, at) - 1;
  }
  return text;
}

/// Where the parts of an object lie in its text.
struct Outline {
  struct Member {
    std::string key;
    std::size_t start;
    std::size_t value;
    std::size_t end;
  };

  /// `json` is valid, has no comments, and has an object at `open`.
  Outline(std::string_view json, std::size_t open) : open(open) {
    for (std::size_t at = open + 1; json[close = at = json.find_first_not_of(" \t\r\n,", at)] != '}';) {
      const std::size_t key_end = end_of_string(json, at);
      const std::size_t value = json.find_first_not_of(" \t\r\n:", key_end);
      members.push_back({parse_json(json.substr(at, key_end - at)).text(), at, value, end_of_value(json, value)});
      at = members.back().end;
    }
  }

  static std::size_t end_of_value(std::string_view json, std::size_t at) {
    for (int depth = 0; depth > 0 || !std::string_view(",} \t\r\n").contains(json[at]);) {
      depth += json[at] == '{' || json[at] == '[' ? 1 : json[at] == '}' || json[at] == ']' ? -1 : 0;
      at = json[at] == '"' ? end_of_string(json, at) : at + 1;
    }
    return at;
  }

  const Member* find(std::string_view key) const {
    const auto found = std::ranges::find(members, key, &Member::key);
    return found == members.end() ? nullptr : &*found;
  }

  std::size_t open;
  std::size_t close = 0;
  std::vector<Member> members;
};

/// The innermost object that exists on the way to the last key. `path` loses the keys that led there.
Outline descend(std::string_view json, JsonPath& path) {
  Outline object(json, json.find('{'));
  for (const Outline::Member* next = nullptr; path.size() > 1 && (next = object.find(path[0]));
       path = path.subspan(1)) {
    if (json[next->value] != '{') throw Error("invalid_document", fmt::format("`{}` is not an object.", path[0]));
    object = Outline(json, next->value);
  }
  return object;
}

class Layout {
 public:
  /// Follows the text's own indentation and line ends.
  explicit Layout(std::string_view text) : text_(text), line_end_(text.contains("\r\n") ? "\r\n" : "\n") {
    const std::string json = plain(std::string(text));
    const Outline root(json, json.find('{'));
    if (!root.members.empty()) step_ = indent_at(root.members[0].start);
    if (step_.empty()) step_ = "  ";
  }

  std::string indent_at(std::size_t at) const {
    const std::string_view line = text_.substr(text_.rfind('\n', at) + 1);
    return std::string(line.substr(0, line.find_first_not_of(" \t")));
  }
  std::string new_line(std::string_view indent) const { return line_end_ + std::string(indent); }
  std::string deeper(const std::string& indent) const { return indent + step_; }

  std::string member(std::string_view key, const Json& value, const std::string& indent) const {
    return fmt::format("{}: {}", Json(key).dump(), written(value, indent));
  }

  std::string written(const Json& value, const std::string& indent) const {
    std::vector<std::string> parts;
    for (const Json& item : value.items()) parts.push_back(item.dump());
    for (const Json::Member& part : value.members()) {
      parts.push_back(new_line(deeper(indent)) + member(part.key, part.value, deeper(indent)));
    }
    if (parts.empty()) return value.dump();
    return value.is_array() ? '[' + join(parts, ", ") + ']' : '{' + join(parts, ",") + new_line(indent) + '}';
  }

 private:
  std::string_view text_;
  std::string line_end_;
  std::string step_;
};

}  // namespace

Json read_json_text(std::string_view text) {
  const std::string json = plain(std::string(text));
  Json value = trim(json).empty() ? Json::object() : parse_json(json);
  if (!value.is_object()) throw Error("invalid_document", "It must hold an object.");
  return value;
}

std::string with_json_member(std::string text, JsonPath path, const Json& value) {
  read_json_text(text);
  if (trim(plain(text)).empty()) text += text.empty() || text.ends_with('\n') ? "{}\n" : "\n{}\n";
  const std::string json = plain(text, true);
  const Outline object = descend(json, path);
  const Layout layout(text);
  if (const Outline::Member* old = object.find(path[0])) {
    if (parse_json(plain(text.substr(old->value, old->end - old->value))) == value) return text;
    return text.replace(old->value, old->end - old->value, layout.written(value, layout.indent_at(old->start)));
  }

  Json nested = value;
  for (; path.size() > 1; path = path.first(path.size() - 1)) {
    nested = Json::object({{std::string(path.back()), nested}});
  }
  const std::string outer = layout.indent_at(object.open);
  const std::string inner = layout.deeper(outer);
  // After the last member and any comment on it, and before the break that precedes the brace.
  const std::size_t at = text.find_last_not_of(spaces, object.close - 1) + 1;
  const bool has_break = text.find('\n', at) < object.close;
  text.insert(
      at, layout.new_line(inner) + layout.member(path[0], nested, inner) + (has_break ? "" : layout.new_line(outer)));
  if (!object.members.empty() && json[json.find_last_not_of(spaces, object.close - 1)] != ',') {
    text.insert(object.members.back().end, ",");
  }
  return text;
}

std::string without_json_member(std::string text, JsonPath path) {
  if (read_json_text(text).is_blank()) return text;
  const std::string json = plain(text, true);
  const Outline object = descend(json, path);
  const Outline::Member* old = path.size() == 1 ? object.find(path[0]) : nullptr;
  if (!old) return text;

  const std::size_t after = json.find_first_not_of(spaces, old->end);
  const std::size_t before = json.find_last_not_of(spaces, old->start - 1);
  if (json[after] == ',') text.erase(after, 1);
  std::size_t start = old->start;
  // Its line goes too, if that holds nothing else.
  if (const std::size_t line = text.find_last_not_of(" \t", start - 1);
      text[line] == '\n' && std::string_view("\r\n").contains(text[old->end])) {
    start = line - (text[line - 1] == '\r' ? 1 : 0);
  }
  text.erase(start, old->end - start);
  if (json[after] != ',' && json[before] == ',') text.erase(before, 1);
  return text;
}

}  // namespace steelyard::cli
