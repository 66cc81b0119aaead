#include "authoring/edits/spans.h"

#include <yaml.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace steelyard {
namespace {

constexpr std::string_view yaml_spaces = " \t\r\n";

class SpanReader {
 public:
  explicit SpanReader(std::string_view text) : text_(text) {
    // libyaml refuses the surrogate pairs that JSON may have. Only their length matters here.
    for (std::size_t at = text_.find("\\u"); at < text_.size() - 2; at = text_.find("\\u", at + 2)) {
      if (to_lower(text_[at + 2]) == 'd') text_[at + 2] = '0';
    }
    offsets_.reserve(text.size() + 1);
    constexpr std::string_view byte_order_mark = "\uFEFF";
    for (std::size_t at = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0; at < text.size();) {
      offsets_.push_back(at);
      at += first_character(text.substr(at)).bytes;
    }
    offsets_.push_back(text.size());
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.data()), text_.size());
  }
  SpanReader(const SpanReader&) = delete;
  SpanReader& operator=(const SpanReader&) = delete;
  ~SpanReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  std::vector<TextSpan> documents() {
    std::vector<TextSpan> all;
    while (next() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      next();
      all.push_back(value());
    }
    return all;
  }

 private:
  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (!yaml_parser_parse(&parser_, &event_)) throw Error("invalid_document", "It can't be read as YAML.");
    return event_.type;
  }

  /// libyaml counts characters.
  std::size_t offset(const yaml_mark_t& mark) const { return offsets_[std::min(mark.index, offsets_.size() - 1)]; }

  /// The value that the present event starts.
  TextSpan value() {
    const std::size_t start = offset(event_.start_mark);
    TextSpan span{.start = start, .value_start = start, .end = offset(event_.end_mark)};
    if (event_.type == YAML_MAPPING_START_EVENT) {
      read_members(span);
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      read_items(span);
    } else {
      // A `|` or `>` block takes in the line breaks after it.
      while (span.end > start && yaml_spaces.contains(text_[span.end - 1])) --span.end;
      return span;
    }
    span.end = span.shape == TextSpan::Shape::Flow ? offset(event_.end_mark) : span.parts.back().end;
    return span;
  }

  void read_members(TextSpan& mapping) {
    const bool is_flow = event_.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    mapping.shape = is_flow ? TextSpan::Shape::Flow : TextSpan::Shape::Block;
    while (next() != YAML_MAPPING_END_EVENT) {
      const std::size_t start = offset(event_.start_mark);
      std::string key = event_.type == YAML_SCALAR_EVENT ? reinterpret_cast<char*>(event_.data.scalar.value) : "";
      next();
      TextSpan& member = mapping.parts.emplace_back(value());
      member.key = std::move(key);
      member.start = start;
    }
  }

  void read_items(TextSpan& sequence) {
    const bool is_flow = event_.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    sequence.shape = is_flow ? TextSpan::Shape::Flow : TextSpan::Shape::Block;
    // The event ends at the first dash; or after it, where the list is not indented.
    std::size_t dash = sequence.end - (text_[sequence.end] == '-' ? 0 : 1);
    while (next() != YAML_SEQUENCE_END_EVENT) {
      TextSpan& item = sequence.parts.emplace_back(value());
      if (!is_flow) item.start = dash;
      dash = skip_blanks(text_, item.end);
    }
  }

  std::string text_;
  std::vector<std::uint32_t> offsets_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace

std::vector<TextSpan> spans_of(std::string_view text) {
  return SpanReader(text).documents();
}

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  while ((at = text.find_first_not_of(yaml_spaces, at)) < text.size() && text[at] == '#') at = text.find('\n', at);
  return std::min(at, text.size());
}

}  // namespace steelyard
