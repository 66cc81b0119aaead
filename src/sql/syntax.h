// Parsed expressions: what the text says, before any name or function is looked up.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "sql/expression.h"

namespace steelyard::sql {

struct Syntax {
  enum class Kind : std::uint8_t {
    Literal,    ///< `text`, as `type`
    Name,       ///< `text`, perhaps after a `qualifier`
    Parameter,  ///< `:text`
    Keyword,    ///< `text`, made by the parser
    TypeName,   ///< `text`, with numbers as `arguments`
    Operator,   ///< `op` of `arguments`
    Function,   ///< `text` of `arguments`
  };

  Kind kind = Kind::Literal;
  Type type = Type::Unknown;
  Op op;
  bool quoted = false;
  bool distinct = false;
  std::string_view text;
  std::string_view qualifier;
  std::span<const Syntax* const> arguments;
  /// A function's FILTER, WITHIN GROUP and OVER clauses.
  const Syntax* filter = nullptr;
  const Syntax* within_group = nullptr;
  const Syntax* over = nullptr;
  /// The stretch of the source that this is.
  std::string_view written;

  bool is(Op other) const { return kind == Kind::Operator && op == other; }
  Identifier identifier() const { return {text, quoted}; }
};

}  // namespace steelyard::sql
