#include "result/column_values.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <new>
#include <optional>
#include <utility>

#include "base/calendar.h"
#include "base/number_text.h"
#include "base/text.h"
#include "result/cell_text.h"

namespace steelyard {
namespace {

int places_of(std::string_view number) {
  const std::size_t point = number.find('.');
  return point == std::string_view::npos ? 0 : static_cast<int>(number.size() - point - 1);
}

/// `number` times 10^`scale`, if a decimal holds that.
std::optional<__int128> unscaled_of(std::string_view number, int scale) {
  const int padding = scale - places_of(number);
  const std::string_view significant = number.substr(std::min(number.find_first_not_of("-0."), number.size()));
  if (scale > ColumnValues::precision) return std::nullopt;
  if (std::ranges::count_if(significant, is_digit) + padding > ColumnValues::precision) return std::nullopt;
  __int128 unscaled = 0;
  for (const char c : significant) unscaled = is_digit(c) ? unscaled * 10 + (c - '0') : unscaled;
  for (int i = 0; i < padding; ++i) unscaled *= 10;
  return number.starts_with('-') ? -unscaled : unscaled;
}

/// Arrow has no infinite dates, so those become the last and the first that Python has.
std::optional<Moment> moment_in(std::string_view text) {
  if (text == "infinity") return Moment::parse("9999-12-31T23:59:59.999999");
  return Moment::parse(text == "-infinity" ? "0001-01-01" : text);
}

/// Arrow's strings must be UTF-8, and SQLite's and MySQL's need not be.
std::string with_replacement_characters(std::string_view text) {
  std::string mended;
  while (!text.empty()) {
    const Character next = first_character(text);
    mended += next.code == Character::invalid ? "\uFFFD" : text.substr(0, next.bytes);
    text.remove_prefix(next.bytes);
  }
  return mended;
}

Type layout_for(const Cell& cell) {
  if (cell.type == Type::Integer || cell.type == Type::Decimal) {
    return number_in<std::int64_t>(cell.text) ? Type::Integer : Type::Decimal;
  }
  return cell.type == Type::Opaque ? Type::String : cell.type;
}

}  // namespace

Buffer::Buffer(Buffer&& other) noexcept {
  *this = std::move(other);
}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
  return *this;
}

Buffer::~Buffer() {
  std::free(data_);
}

void Buffer::grow(std::size_t count) {
  const std::size_t capacity = std::max<std::size_t>(2 * (size_ + count), 64);
  void* grown = std::realloc(data_, capacity);
  if (!grown) throw std::bad_alloc();
  data_ = static_cast<char*>(grown);
  capacity_ = capacity;
}

void ColumnValues::add(const Cell& cell) {
  if (cell.is_null()) {
    add_null();
    return;
  }
  const Type own = layout_for(cell);
  // A whole number is an integer however long it is, and whichever of the two its warehouse calls it.
  const bool is_exact = own == Type::Integer || own == Type::Decimal;
  const int places = is_exact ? places_of(cell.text) : 0;
  type_ = common_type(type_, is_exact && places == 0 ? Type::Integer : own);

  const Type layout = common_type(layout_, own);
  const int scale = layout == Type::Decimal ? std::max(scale_, places) : 0;
  if (layout != layout_ || scale != scale_) widen(layout, scale);
  if (try_parsing(cell.text)) return;
  widen(Type::String, 0);
  try_parsing(cell.text);
}

void ColumnValues::add_null() {
  nulls_.push_back(size_);
  switch (layout_) {
    case Type::Unknown: ++size_; break;
    case Type::Boolean: push(false); break;
    case Type::Date: push(std::int32_t{0}); break;
    case Type::Decimal: push(__int128{0}); break;
    case Type::String: push_text({}); break;
    default: push(std::int64_t{0});
  }
}

void ColumnValues::settle(Type declared) {
  if (layout_ != Type::Unknown) return;
  type_ = declared == Type::Unknown || declared == Type::Opaque ? Type::String : declared;
  widen(type_, 0);
}

bool ColumnValues::try_parsing(std::string_view text) {
  const auto push_any = [this](auto value) { return value && push(*value); };
  const auto microseconds = [](Moment moment) { return moment.microseconds; };
  const auto days = [](Moment moment) {
    return static_cast<std::int32_t>(moment.floor(Grain::Day).microseconds / microseconds_per_day);
  };
  switch (layout_) {
    case Type::Boolean: return push(text == "true");
    case Type::Integer: return push_any(number_in<std::int64_t>(text));
    case Type::Decimal: return push_any(unscaled_of(text, scale_));
    case Type::Float: return push_any(number_in<double>(text));
    case Type::Date: return push_any(moment_in(text).transform(days));
    case Type::Time: return push_any(Moment::parse("1970-01-01T" + std::string(text)).transform(microseconds));
    case Type::DateTime:
    case Type::DateTimeTz: return push_any(moment_in(text).transform(microseconds));
    default: return is_utf8(text) ? push_text(text) : push_text(with_replacement_characters(text));
  }
}

void ColumnValues::widen(Type layout, int scale) {
  ColumnValues wider;
  wider.type_ = type_;
  wider.layout_ = layout;
  wider.scale_ = scale;
  constexpr std::int64_t first_offset = 0;
  if (layout == Type::String) wider.values_.append(&first_offset, sizeof first_offset);

  std::string scratch;
  bool holds_all = true;
  for_each([&](std::size_t row) { holds_all = holds_all && wider.try_parsing(text(row, scratch)); },
           [&](std::size_t) { wider.add_null(); });
  if (holds_all) {
    *this = std::move(wider);
  } else {
    widen(Type::String, 0);
  }
}

std::string_view ColumnValues::text(std::size_t row, std::string& scratch) const {
  scratch.clear();
  switch (layout_) {
    case Type::Boolean: return values_.at<bool>(row) ? "true" : "false";
    case Type::Integer: append_decimal(scratch, values_.at<std::int64_t>(row)); break;
    case Type::Decimal: append_decimal(scratch, values_.at<__int128>(row), scale_); break;
    case Type::Float: append_float(scratch, values_.at<double>(row)); break;
    case Type::Date: append_date(scratch, values_.at<std::int32_t>(row)); break;
    case Type::Time: append_time(scratch, values_.at<std::int64_t>(row)); break;
    case Type::DateTime:
    case Type::DateTimeTz: append_timestamp(scratch, values_.at<std::int64_t>(row), layout_); break;
    default:
      return {characters_.data() + values_.at<std::int64_t>(row),
              characters_.data() + values_.at<std::int64_t>(row + 1)};
  }
  return scratch;
}

ColumnValues ColumnValues::as_floats() const {
  ColumnValues floats;
  floats.settle(Type::Float);
  // Where a double holds both numbers exactly, their quotient is the nearest double.
  constexpr std::int64_t exact_below = std::int64_t{1} << 53;
  const bool may_divide = layout_ == Type::Decimal && scale_ <= 22;
  const double divisor = std::pow(10.0, scale_);
  std::string scratch;
  const auto nearest = [&](std::size_t row) {
    const __int128 unscaled = may_divide ? values_.at<__int128>(row) : exact_below;
    if (unscaled < exact_below && unscaled > -exact_below) {
      return static_cast<double>(static_cast<std::int64_t>(unscaled)) / divisor;
    }
    return number_in<double>(text(row, scratch)).value_or(NAN);
  };
  for_each([&](std::size_t row) { floats.push(nearest(row)); }, [&](std::size_t) { floats.add_null(); });
  return floats;
}

}  // namespace steelyard
