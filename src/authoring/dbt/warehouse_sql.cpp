#include "authoring/dbt/warehouse_sql.h"

#include <algorithm>
#include <map>

#include "authoring/dbt/project.h"
#include "base/text.h"
#include "sql/binder.h"
#include "sql/lexer.h"
#include "sql/parser.h"

namespace steelyard::dbt {
namespace {

using sql::Expr;
using sql::Syntax;

/// Binding tells the names of values from those of types and date parts.
class NameCollector : public sql::Scope {
 public:
  explicit NameCollector(sql::Builder& build) : build_(build) {}

  const Expr* name(const Syntax& name, const sql::Place& /*place*/) override {
    if (!name.qualifier.empty()) leave_out(fmt::format("`{}` is no plain name.", excerpt(name.written)));
    names[name.written.begin()] = &name;
    return build_.column({}, name.identifier());
  }
  const Expr* metric(const Syntax& name, const sql::Place& place) override { return this->name(name, place); }

  /// By their place in the text.
  std::map<const char*, const Syntax*> names;

 private:
  sql::Builder& build_;
};

bool has_fraction(const Syntax& value) {
  if (value.is("CAST")) {
    return has_word("decimal numeric float float8 double real", to_lower(split(value.arguments[1]->text, " ").front()));
  }
  if (value.kind == Syntax::Kind::Literal) {
    return is_numeric(value.type) && value.text.find_first_of(".eE") != std::string_view::npos;
  }
  return std::ranges::any_of(value.arguments, [](const Syntax* part) { return has_fraction(*part); });
}

bool has_bare_division(const Syntax& value) {
  return (value.is("/") && !has_fraction(value)) ||
         std::ranges::any_of(value.arguments, [](const Syntax* part) { return has_bare_division(*part); });
}

}  // namespace

std::string WarehouseSql::tidied(std::string_view text) const {
  Arena arena;
  sql::Lexer lexer(text, arena, vendor_);
  std::string tidy;
  const char* previous_end = nullptr;
  for (sql::Token token = lexer.next(); token.kind != sql::Token::Kind::End; token = lexer.next()) {
    if (previous_end && previous_end != token.written.begin()) tidy += ' ';
    const bool is_plain_string = token.kind == sql::Token::Kind::String && token.written.starts_with('"') &&
                                 token.written.find_first_of("'\\") == std::string_view::npos;
    tidy += is_plain_string ? fmt::format("'{}'", token.value) : token.written;
    previous_end = token.written.end();
  }
  return tidy;
}

bool WarehouseSql::reads_alike(std::string_view text) const {
  Arena arena;
  sql::Builder build(arena);
  NameCollector scope(build);
  try {
    return sql::same(*sql::bind(sql::parse(text, arena, vendor_), scope, build, vendor_),
                     *sql::bind(sql::parse(text, arena), scope, build));
  } catch (const Error&) {
    return false;
  }
}

Sql WarehouseSql::read(std::string_view text, const std::function<Sql(const Syntax&)>& rename) const {
  Arena arena;
  sql::Builder build(arena);
  NameCollector scope(build);
  std::string tidy;
  const Syntax* parsed = nullptr;
  try {
    tidy = tidied(text);
    parsed = &sql::parse(tidy, arena, vendor_);
    sql::bind(*parsed, scope, build, vendor_);
  } catch (const Error& error) {
    leave_out(fmt::format("Its SQL can't be read. {}", error.message));
  }
  Sql result{.needs_vendor = !reads_alike(tidy),
             .may_divide_integers = has_word("postgres redshift hologres gaussdb dws trino sqlite", dialect()) &&
                                    has_bare_division(*parsed)};
  const char* copied = tidy.data();
  for (const auto& [start, name] : scope.names) {
    result.text.append(copied, start);
    result = compose("{}{}", result, rename(*name));
    copied = name->written.end();
  }
  result.text.append(copied, std::string_view(tidy).end());
  return result;
}

Sql WarehouseSql::wrap(std::string_view pattern, const Sql& inner) const {
  Sql wrapped = compose(pattern, inner);
  wrapped.excludes_vendor |= !reads_alike(compose(pattern, Sql{"x"}).text);
  return wrapped;
}

Sql WarehouseSql::truncate(const Sql& time, std::string_view granularity) const {
  if (has_word("nanosecond microsecond", granularity)) return time;
  if (!has_word("millisecond second minute", granularity) && !std::ranges::contains(grain_names, granularity)) {
    leave_out(fmt::format("It goes by the custom granularity '{}'.", excerpt(granularity)));
  }
  return wrap(fmt::format("DATE_TRUNC('{}', {{}})", granularity), time);
}

Json WarehouseSql::expression(const Sql& sql) const {
  if (!sql.needs_vendor) return sql.text;
  if (sql.excludes_vendor) {
    leave_out(fmt::format("It needs both {}'s own functions and a date function that means something else there.",
                          dialect()));
  }
  const Json entry = Json::object({{"dialect", to_upper(dialect())}, {"expression", sql.text}});
  return Json::object({{"dialects", Json::array({entry})}});
}

}  // namespace steelyard::dbt
