#include "base/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/text.h"

namespace steelyard {

/// Most objects have no more, and so are allocated once.
constexpr std::size_t usual_members = 4;

Json::Json() = default;
Json::Json(std::string text) : kind_(Kind::String), text_(std::move(text)) {}
Json::Json(const std::vector<std::string>& texts) : kind_(Kind::Array), items_(texts.begin(), texts.end()) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::boolean(bool value) {
  Json json(value ? "true" : "false");
  json.kind_ = Kind::Boolean;
  return json;
}

Json Json::number(std::string digits) {
  Json value(std::move(digits));
  value.kind_ = Kind::Number;
  return value;
}

Json Json::array(std::vector<Json> items) {
  Json value;
  value.kind_ = Kind::Array;
  value.items_ = std::move(items);
  return value;
}

Json Json::object() {
  return object({});
}

Json Json::object(std::vector<Member> members) {
  Json value;
  value.kind_ = Kind::Object;
  value.members_ = std::move(members);
  return value;
}

bool Json::is_blank() const {
  return is_boolean() ? !is_true() : text_.empty() && items_.empty() && members_.empty();
}

std::optional<std::int64_t> Json::integer() const {
  if (!is_number()) return std::nullopt;
  std::int64_t value = 0;
  const auto [stop, failure] = std::from_chars(text_.data(), text_.data() + text_.size(), value);
  const std::string_view fraction(stop, text_.data() + text_.size());
  if (failure != std::errc() || fraction.find_first_not_of(".0") != std::string_view::npos) return std::nullopt;
  return value;
}

const Json* Json::find(std::string_view key) const {
  const auto found = std::ranges::find(members_, key, &Member::key);
  return found == members_.end() ? nullptr : &found->value;
}

Json* Json::find(std::string_view key) {
  return const_cast<Json*>(std::as_const(*this).find(key));
}

const Json& Json::operator[](std::string_view key) const {
  static const Json null;
  const Json* found = find(key);
  return found ? *found : null;
}

Json& Json::set(std::string_view key, Json value) {
  kind_ = Kind::Object;
  if (Json* existing = find(key)) {
    *existing = std::move(value);
  } else {
    if (members_.empty()) members_.reserve(usual_members);
    members_.push_back({std::string(key), std::move(value)});
  }
  return *this;
}

Json& Json::set_unless_blank(std::string_view key, Json value) {
  return value.is_blank() ? *this : set(key, std::move(value));
}

void Json::erase(std::string_view key) {
  std::erase_if(members_, [&](const Member& member) { return member.key == key; });
}

void Json::push(Json item) {
  kind_ = Kind::Array;
  items_.push_back(std::move(item));
}

bool Json::operator==(const Json& other) const {
  return kind_ == other.kind_ && text_ == other.text_ && items_ == other.items_ && members_ == other.members_;
}

std::string Json::dump() const {
  std::string out;
  if (is_object()) out.reserve(1000);
  dump_to(out);
  return out;
}

void Json::dump_to(std::string& out) const {
  switch (kind_) {
    case Kind::Null: out += "null"; break;
    case Kind::Boolean:
    case Kind::Number: out += text_; break;
    case Kind::String: append_json_string(out, text_); break;
    case Kind::Array:
      out += '[';
      for (const Json& item : items_) {
        if (&item != items_.data()) out += ',';
        item.dump_to(out);
      }
      out += ']';
      break;
    case Kind::Object:
      out += '{';
      for (const Member& member : members_) {
        if (&member != members_.data()) out += ',';
        append_json_string(out, member.key);
        out += ':';
        member.value.dump_to(out);
      }
      out += '}';
      break;
  }
}

void append_json_string(std::string& out, std::string_view text) {
  static constexpr std::array<bool, 256> is_plain = [] {
    std::array<bool, 256> table{};
    for (int c = 0x20; c < 0x80; ++c) table[c] = c != '"' && c != '\\';
    return table;
  }();
  const auto needs_care = [](unsigned char c) { return !is_plain[c]; };
  out += '"';
  while (true) {
    const std::size_t plain = std::ranges::find_if(text, needs_care) - text.begin();
    out.append(text.substr(0, plain));
    text.remove_prefix(plain);
    if (text.empty()) break;

    const Character next = first_character(text);
    switch (next.code) {
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '\n': out += "\\n"; break;
      case '\t': out += "\\t"; break;
      case Character::invalid: out += "\\ufffd"; break;
      default: out += next.code < 0x20 ? fmt::format("\\u{:04x}", next.code) : std::string(text.substr(0, next.bytes));
    }
    text.remove_prefix(next.bytes);
  }
  out += '"';
}

std::string_view describe(Json::Kind kind) {
  switch (kind) {
    case Json::Kind::Null: return "nothing";
    case Json::Kind::Boolean: return "true or false";
    case Json::Kind::Number: return "a number";
    case Json::Kind::String: return "a string";
    case Json::Kind::Array: return "a list";
    case Json::Kind::Object: return "an object";
  }
  std::unreachable();
}

}  // namespace steelyard
