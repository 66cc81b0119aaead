// The document tree: JSON's data model, which YAML is read into too.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace steelyard {

/// Objects keep their members in order, and numbers keep every digit.
class Json {
 public:
  enum class Kind : std::uint8_t { Null, Boolean, Number, String, Array, Object };
  struct Member;

  Json();
  Json(std::string text);
  Json(std::string_view text) : Json(std::string(text)) {}
  Json(const char* text) : Json(std::string(text)) {}
  Json(const std::vector<std::string>& texts);
  template <std::integral Integer>
  Json(Integer value)
      : Json(std::same_as<Integer, bool> ? boolean(static_cast<bool>(value)) : number(std::to_string(value))) {}

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  static Json boolean(bool value);
  /// `digits` must be a JSON number.
  static Json number(std::string digits);
  static Json array(std::vector<Json> items = {});
  static Json object();
  static Json object(std::vector<Member> members);

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::Null; }
  bool is_boolean() const { return kind_ == Kind::Boolean; }
  bool is_number() const { return kind_ == Kind::Number; }
  bool is_string() const { return kind_ == Kind::String; }
  bool is_array() const { return kind_ == Kind::Array; }
  bool is_object() const { return kind_ == Kind::Object; }
  bool is_scalar() const { return is_boolean() || is_number() || is_string(); }
  bool is_true() const { return is_boolean() && text_ == "true"; }
  /// Null, false, or an empty string, array or object: what a caller writes to say nothing.
  bool is_blank() const;

  /// A scalar as it was written; empty for the other kinds.
  const std::string& text() const { return text_; }
  /// The value of a whole number that fits, `3.0` included.
  std::optional<std::int64_t> integer() const;

  /// Empty for other kinds, so that a loop needs no check first.
  const std::vector<Json>& items() const { return items_; }
  std::vector<Json>& items() { return items_; }
  const std::vector<Member>& members() const { return members_; }
  std::vector<Member>& members() { return members_; }

  const Json* find(std::string_view key) const;
  Json* find(std::string_view key);
  /// The member's value, or null where there is none.
  const Json& operator[](std::string_view key) const;

  /// `set` and `push` turn null into an object and an array.
  Json& set(std::string_view key, Json value);
  Json& set_unless_blank(std::string_view key, Json value);
  void erase(std::string_view key);
  void push(Json item);

  /// Where the value starts in its document, from 1; 0 for a value that was not read from one.
  int line() const { return line_; }
  void set_line(int line) { line_ = line; }

  /// Compact JSON. Bytes that are not UTF-8 become U+FFFD.
  std::string dump() const;
  void dump_to(std::string& out) const;

  bool operator==(const Json& other) const;

 private:
  Kind kind_ = Kind::Null;
  int line_ = 0;
  std::string text_;
  std::vector<Json> items_;
  std::vector<Member> members_;
};

struct Json::Member {
  std::string key;
  Json value;
  int line = 0;

  bool operator==(const Member& other) const { return key == other.key && value == other.value; }
};

/// Appends `text` as a JSON string, with its quotes.
void append_json_string(std::string& out, std::string_view text);

/// "a string", "a list", ...: for messages about a value of the wrong kind.
std::string_view describe(Json::Kind kind);

}  // namespace steelyard
