// JSON text to the document tree, through Boost.JSON's event parser.
#include <fmt/format.h>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/src.hpp>
#include <limits>
#include <utility>

#include "base/document.h"
#include "base/text.h"
#include "base/tree_builder.h"

namespace steelyard {
namespace {

namespace json = boost::json;
using Status = boost::system::error_code;

struct Events {
  static constexpr std::size_t max_array_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_object_size = max_array_size;
  static constexpr std::size_t max_string_size = max_array_size;
  static constexpr std::size_t max_key_size = max_array_size;

  static bool on_document_begin(Status&) { return true; }
  static bool on_document_end(Status&) { return true; }
  static bool on_comment_part(json::string_view, Status&) { return true; }
  static bool on_comment(json::string_view, Status&) { return true; }

  bool on_array_begin(Status&) { return open(Json::array()); }
  bool on_object_begin(Status&) { return open(Json::object()); }
  bool on_array_end(std::size_t, Status&) { return close(); }
  bool on_object_end(std::size_t, Status&) { return close(); }

  bool on_key_part(json::string_view part, std::size_t, Status&) { return gather(part); }
  bool on_string_part(json::string_view part, std::size_t, Status&) { return gather(part); }
  bool on_number_part(json::string_view part, Status&) { return gather(part); }

  bool on_key(json::string_view last, std::size_t, Status&) {
    tree.key(whole(last), line);
    return true;
  }
  bool on_string(json::string_view last, std::size_t, Status&) { return add(whole(last)); }
  bool on_int64(std::int64_t, json::string_view last, Status&) { return add(Json::number(whole(last))); }
  bool on_uint64(std::uint64_t, json::string_view last, Status&) { return add(Json::number(whole(last))); }
  bool on_double(double, json::string_view last, Status&) { return add(Json::number(whole(last))); }
  bool on_bool(bool value, Status&) { return add(value); }
  bool on_null(Status&) { return add({}); }

  bool open(Json empty) {
    tree.open(std::move(empty), line);
    return true;
  }
  bool close() {
    tree.add(tree.close());
    return true;
  }
  bool add(Json&& value) {
    value.set_line(line);
    tree.add(std::move(value));
    return true;
  }
  bool gather(std::string_view part) {
    parts += part;
    return true;
  }
  std::string whole(std::string_view last) {
    return parts.empty() ? std::string(last) : std::exchange(parts, {}).append(last);
  }

  TreeBuilder tree;
  std::string parts;
  int line = 0;
};

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\uFEFF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

}  // namespace

Json parse_json(std::string_view text, std::size_t max_values) {
  json::parse_options options;
  options.max_depth = max_document_depth + 1;
  options.numbers = json::number_precision::none;
  json::basic_parser<Events> parser(options, TreeBuilder(max_values));

  // Feeding a line at a time tells the handler where each value is.
  text = without_byte_order_mark(text);
  do {
    const std::size_t newline = text.find('\n');
    const std::string_view line = text.substr(0, newline == std::string_view::npos ? newline : newline + 1);
    text.remove_prefix(line.size());
    ++parser.handler().line;
    Status status;
    const std::size_t read = parser.done() ? 0 : parser.write_some(!text.empty(), line.data(), line.size(), status);
    if (const std::string unread = excerpt(line.substr(read), 30); status || !unread.empty()) {
      if (!is_utf8(line)) refuse_document("The text is not valid UTF-8.", parser.handler().line, "Save it as UTF-8.");
      refuse_document(fmt::format("The JSON is malformed {}.", unread.empty() ? "at its end" : "at `" + unread + '`'),
                      parser.handler().line, "Look for a comma, a quote or a bracket that is missing or spare.");
    }
  } while (!text.empty());
  return parser.handler().tree.take_root();
}

std::vector<Json> parse_yaml_or_json(std::string_view text) {
  const std::string_view start = trim(without_byte_order_mark(text));
  if (!start.starts_with('{') || !trim(start.substr(1)).starts_with('"')) return parse_yaml(text);
  std::vector<Json> documents;
  documents.push_back(parse_json(text));
  return documents;
}

}  // namespace steelyard
