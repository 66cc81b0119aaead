// YAML text to the document tree, through libyaml's events.
#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/document.h"
#include "base/text.h"
#include "base/tree_builder.h"

namespace steelyard {
namespace {

std::string_view view(const yaml_char_t* text) {
  return text ? reinterpret_cast<const char*>(text) : "";
}

bool is_json_number(std::string_view text) {
  if (!text.starts_with('-') && !is_digit(text.front())) return false;
  const auto take = [&](std::string_view any_of) {
    const bool found = !text.empty() && any_of.contains(text.front());
    text.remove_prefix(found ? 1 : 0);
    return found;
  };
  const auto digits = [&] {
    const std::size_t before = text.size();
    while (take("0123456789"));
    return text.size() < before;
  };
  take("-");
  if (!take("0") && !digits()) return false;
  if (take(".") && !digits()) return false;
  if (take("eE")) {
    take("+-");
    if (!digits()) return false;
  }
  return text.empty();
}

/// YAML 1.2's reading of an unquoted scalar, so `no` and `on` are text. So are numbers that JSON could not hold.
Json plain_scalar(std::string_view text) {
  if (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL") return {};
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  return is_json_number(text) ? Json::number(std::string(text)) : Json(text);
}

/// Replaces a `<<` member with those of its members that `mapping` lacks.
void merge_inherited(Json& mapping) {
  Json* inherited = mapping.find("<<");
  if (!inherited) return;
  const Json parents = inherited->is_array() ? std::move(*inherited) : Json::array({std::move(*inherited)});
  mapping.erase("<<");
  std::unordered_set<std::string> keys;
  for (const Json::Member& member : mapping.members()) keys.insert(member.key);
  for (const Json& parent : parents.items()) {
    if (!parent.is_object()) refuse_document("`<<` merges only mappings.", parent.line(), "Give it an alias of one.");
    for (const Json::Member& member : parent.members()) {
      if (keys.insert(member.key).second) mapping.members().push_back(member);
    }
  }
}

class YamlReader {
 public:
  explicit YamlReader(std::string_view text) : text_(text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.begin()),
                                 text.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  std::vector<Json> read() {
    std::vector<Json> documents;
    while (next() != YAML_STREAM_END_EVENT) {
      switch (event_.type) {
        case YAML_SCALAR_EVENT: scalar(); break;
        case YAML_ALIAS_EVENT: alias(); break;
        case YAML_SEQUENCE_START_EVENT: open(Json::array(), event_.data.sequence_start.anchor); break;
        case YAML_MAPPING_START_EVENT: open(Json::object(), event_.data.mapping_start.anchor); break;
        case YAML_SEQUENCE_END_EVENT:
        case YAML_MAPPING_END_EVENT: close(); break;
        case YAML_DOCUMENT_END_EVENT: documents.push_back(tree_.take_root()); break;
        default: break;
      }
    }
    return documents;
  }

 private:
  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (!yaml_parser_parse(&parser_, &event_)) refuse_syntax();
    return event_.type;
  }

  int line() const { return static_cast<int>(event_.start_mark.line) + 1; }

  void scalar() {
    const auto& scalar = event_.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    if (tree_.expects_key() && !scalar.anchor) {
      tree_.key(std::string(text), line());
      return;
    }
    Json value = scalar.plain_implicit && !tree_.expects_key() ? plain_scalar(text) : Json(text);
    // The text of a `|` or `>` block starts on the line after its indicator.
    const bool is_block = scalar.style == YAML_LITERAL_SCALAR_STYLE || scalar.style == YAML_FOLDED_SCALAR_STYLE;
    value.set_line(line() + (is_block ? 1 : 0));
    add(std::move(value), view(scalar.anchor));
  }

  void alias() {
    const std::string name(view(event_.data.alias.anchor));
    const auto anchored = anchors_.find(name);
    if (anchored == anchors_.end()) {
      refuse_document(fmt::format("The alias *{} names no earlier, finished anchor.", excerpt(name)), line(),
                      "Define the anchor first, or quote a value that starts with *.");
    }
    add(counted_copy(anchored->second), {});
  }

  void open(Json empty, const yaml_char_t* anchor) {
    tree_.open(std::move(empty), line());
    open_anchors_.emplace_back(view(anchor));
  }

  void close() {
    Json value = tree_.close();
    merge_inherited(value);
    add(std::move(value), open_anchors_.back());
    open_anchors_.pop_back();
  }

  void add(Json&& value, std::string_view anchor) {
    if (!anchor.empty()) anchors_[std::string(anchor)] = counted_copy(value);
    if (!tree_.expects_key()) {
      tree_.add(std::move(value));
    } else if (value.is_scalar()) {
      tree_.key(value.text(), line());
    } else {
      refuse_document("A key must be plain text.", line(), "Quote a value that starts with { or [.");
    }
  }

  Json counted_copy(const Json& value) {
    count(value, tree_.depth());
    return value;
  }

  void count(const Json& value, std::size_t depth) {
    copied_bytes_ += 64 + value.text().size();
    if (copied_bytes_ > max_alias_bytes || depth > max_document_depth) {
      refuse_document(fmt::format("Aliases expand to more than {} MiB, or nest more than {} deep.",
                                  max_alias_bytes >> 20, max_document_depth),
                      line(), "Use fewer aliases.");
    }
    for (const Json& item : value.items()) count(item, depth + 1);
    for (const Json::Member& member : value.members()) {
      copied_bytes_ += member.key.size();
      count(member.value, depth + 1);
    }
  }

  // The line is not quoted: in a connections file it may hold a password.
  [[noreturn]] void refuse_syntax() const {
    const std::string_view problem = parser_.problem ? parser_.problem : "out of memory";
    if (parser_.error == YAML_READER_ERROR) {
      const auto line = std::ranges::count(text_.substr(0, parser_.problem_offset), '\n') + 1;
      refuse_document(fmt::format("The text is not valid UTF-8: {}.", problem), static_cast<int>(line),
                      "Save the file as UTF-8.");
    }
    const std::string context =
        parser_.context ? fmt::format(" {} that starts on line {}", parser_.context, parser_.context_mark.line + 1)
                        : "";
    refuse_document(
        fmt::format("The YAML is malformed at column {}: {}{}.", parser_.problem_mark.column + 1, problem, context),
        static_cast<int>(parser_.problem_mark.line) + 1,
        "Indent with spaces, and quote a value that holds `: ` or ` #`, or starts with a quote or a bracket.");
  }

  std::string_view text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  TreeBuilder tree_{max_document_values};
  std::vector<std::string> open_anchors_;
  std::unordered_map<std::string, Json> anchors_;
  std::size_t copied_bytes_ = 0;
};

}  // namespace

std::vector<Json> parse_yaml(std::string_view text) {
  return YamlReader(text).read();
}

}  // namespace steelyard
