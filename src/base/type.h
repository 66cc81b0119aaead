// The kinds of value that a field, an expression or a result column can have.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace steelyard {

enum class Type : std::uint8_t {
  Unknown,
  Boolean,
  Integer,
  Decimal,
  Float,
  String,
  Date,
  Time,
  DateTime,
  DateTimeTz,
  Opaque,
};

constexpr bool is_numeric(Type type) {
  return type == Type::Integer || type == Type::Decimal || type == Type::Float;
}

/// Whether values lie on the calendar, and so have grains and ranges.
constexpr bool is_calendar(Type type) {
  return type == Type::Date || type == Type::DateTime || type == Type::DateTimeTz;
}

/// The names are Ossie's `datatype` values. Unknown has the empty name.
std::string_view name_of(Type type);
std::optional<Type> type_named(std::string_view name);

}  // namespace steelyard
