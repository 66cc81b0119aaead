#include "authoring/dbt/filters.h"

#include <algorithm>

#include "base/text.h"
#include "sql/lexer.h"

namespace steelyard::dbt {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t max_links = 3;

struct Signature {
  std::string_view function;
  /// Its parameters, in order.
  std::string_view parameters;
};

constexpr auto signatures = std::to_array<Signature>({
    {"Dimension", "name entity_path"},
    {"TimeDimension", "time_dimension_name time_granularity_name entity_path descending date_part_name"},
    {"Entity", "entity_name entity_path"},
    {"Metric", "metric_name group_by"},
});

/// What stands between one pair of double braces.
class JinjaCall {
 public:
  explicit JinjaCall(std::string_view text) : text_(text), lexer_(text, arena_, vendor_), token_(lexer_.next()) {
    function = take().written;
    const auto* signature = std::ranges::find(signatures, function, &Signature::function);
    if (signature == signatures.end()) refuse();
    read_arguments(signature->parameters);
    name = one(split(signature->parameters, " ").front());
    while (accept(".")) {
      const std::string_view method = take().written;
      if (method != "grain" && method != "date_part") refuse();
      read_arguments(method == "grain" ? "time_granularity_name" : "date_part_name");
    }
    if (token_.kind != sql::Token::Kind::End || name.empty()) refuse();
  }

  Names all(std::string_view parameter) const {
    const auto found = arguments_.find(parameter);
    return found == arguments_.end() ? Names() : found->second;
  }
  std::string one(std::string_view parameter) const { return join(all(parameter), ","); }

  std::string_view function;
  std::string name;

 private:
  [[noreturn]] void refuse() const {
    leave_out(fmt::format("Its filter has Jinja that can't be read: `{}`.", excerpt(text_)));
  }
  sql::Token take() { return std::exchange(token_, lexer_.next()); }
  bool accept(std::string_view symbol) {
    const bool is_there = token_.is(symbol);
    if (is_there) take();
    return is_there;
  }

  void read_arguments(std::string_view known) {
    const std::vector<std::string_view> parameters = split(known, " ");
    if (!accept("(")) refuse();
    for (std::size_t position = 0; !accept(")"); ++position) {
      std::string_view parameter = position < parameters.size() ? parameters[position] : "";
      if (token_.kind == sql::Token::Kind::Word && !token_.is("NONE")) {
        parameter = take().written;
        if (!accept("=")) refuse();
      }
      if (!has_word(known, parameter)) refuse();
      arguments_[parameter] = read_value();
      accept(",");
    }
  }

  Names read_value() {
    if (accept("NONE")) return {};
    if (!accept("[")) return {read_text()};
    Names texts;
    while (!accept("]")) {
      texts.push_back(read_text());
      accept(",");
    }
    return texts;
  }

  std::string read_text() {
    if (token_.kind != sql::Token::Kind::String) refuse();
    return to_lower(take().value);
  }

  std::string_view text_;
  Arena arena_;
  sql::Vendor vendor_{.double_quotes_make_strings = true};
  sql::Lexer lexer_;
  sql::Token token_;
  std::map<std::string_view, Names> arguments_;
};

/// The entity of a row that alone decides the value at the end of `path`; empty where none does.
std::string deciding_entity(const Joins& path, const Attribute& attribute) {
  if (path.empty()) return attribute.is_entity() ? attribute.name : "";
  return path.front()->on.size() == 1 && path.front()->at.empty() ? path.front()->on.front() : "";
}

class FilterReader {
 public:
  explicit FilterReader(const FilterScope& scope) : scope_(scope), home_(scope.project.table(scope.measure.table)) {}

  Sql read(std::string_view text) {
    if (text.contains("{%") || text.contains("{#")) leave_out("Its filter has a Jinja statement or comment.");
    // Each call gives way to a name, so that the rest can be read as SQL.
    std::map<std::string, Sql, std::less<>> calls;
    std::string plain;
    for (std::size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{")) {
      const std::size_t close = text.find("}}", open);
      if (close == std::string_view::npos) leave_out("Its filter has a `{{` that is never closed.");
      std::string_view call = text.substr(open + 2, close - open - 2);
      if (call.starts_with('-')) call.remove_prefix(1);
      if (call.ends_with('-')) call.remove_suffix(1);
      const std::string name = fmt::format("jinja_call_{}", calls.size());
      calls[name] = value_of(JinjaCall(trim(call)));
      plain.append(text.substr(0, open)).append(name);
      text.remove_prefix(close + 2);
    }
    Sql sql = scope_.sql.read(plain.append(text), [&](const sql::Syntax& name) {
      const auto call = calls.find(name.text);
      if (call != calls.end()) return call->second;
      leave_out(fmt::format("Its filter names `{}` outside any Dimension() or Entity().", excerpt(name.written)));
    });
    if (sql.text.contains("jinja_call_")) leave_out("Its filter has Jinja inside a string.");
    return sql;
  }

  Condition condition;

 private:
  Sql value_of(const JinjaCall& call) {
    if (call.function == "Metric") {
      const Names groups = call.all("group_by");
      if (groups.size() != 1) leave_out("Its filter groups a metric by more or less than one entity.");
      condition.entities.insert(groups.front());
      return scope_.metric_per_entity(call.name, groups.front());
    }
    Names links = call.all("entity_path");
    for (const std::string_view part : split(call.name, "__")) links.emplace_back(part);
    std::string grain = call.one("time_granularity_name");
    if (links.size() > 1 &&
        has_word("nanosecond microsecond millisecond second minute hour day week month quarter year", links.back())) {
      grain = links.back();
      links.pop_back();
    }
    if (links.empty() || links.size() > max_links) {
      leave_out(fmt::format("Its filter can't follow '{}'.", excerpt(call.name)));
    }
    std::string name = links.back();
    links.pop_back();
    const bool is_metric_time = name == "metric_time";
    if (is_metric_time) name = scope_.measure.time;

    const Joins path = links.empty() ? Joins() : only_path(links, name);
    Sql field = scope_.tables.field(home_, path, name);
    const Attribute& attribute = *(path.empty() ? home_ : scope_.project.table(path.back()->to)).find(name);
    condition.reads_time |= path.empty() && name == scope_.measure.time;
    condition.entities.insert(deciding_entity(path, attribute));
    if (attribute.type != "time") return field;
    if (const std::string part = call.one("date_part_name"); !part.empty()) return part_of(field, part);
    if (grain.empty() && is_metric_time && attribute.granularity != "day") {
      leave_out("Its filter names metric_time with no grain, which a query would then choose.");
    }
    return scope_.sql.truncate(field, grain.empty() ? attribute.granularity : grain);
  }

  Sql part_of(const Sql& time, const std::string& part) const {
    // MetricFlow counts days from 1 for Monday.
    if (part == "dow") return scope_.sql.wrap("((DAYOFWEEK({}) + 6) % 7 + 1)", time);
    if (part == "doy") return scope_.sql.wrap("DAYOFYEAR({})", time);
    if (!has_word("year quarter month day", part)) leave_out(fmt::format("'{}' is no part of a date.", excerpt(part)));
    return scope_.sql.wrap(to_upper(part) + "({})", time);
  }

  Joins only_path(const Names& links, const std::string& name) const {
    std::vector<Joins> paths;
    find_paths(home_, links, name, {}, paths);
    const std::string written = fmt::format("{}__{}", join(links, "__"), name);
    if (paths.size() != 1) {
      leave_out(fmt::format("Its filter names '{}', which {} from '{}'.", excerpt(written),
                            paths.empty() ? "no imported join reaches" : "several joins reach", home_.name));
    }
    const auto is_dated = [](const Join* one) { return !one->at.empty(); };
    if (paths[0].size() > 1 && std::ranges::any_of(std::span(paths[0]).subspan(1), is_dated)) {
      leave_out(
          fmt::format("Its filter reads '{}' from a table that keeps history, two joins away.", excerpt(written)));
    }
    return paths[0];
  }

  void find_paths(const Table& table, std::span<const std::string> links, const std::string& name, const Joins& so_far,
                  std::vector<Joins>& paths) const {
    if (links.empty()) {
      if (table.find(name)) paths.push_back(so_far);
      return;
    }
    // A table's own attributes are named through an entity that identifies its rows.
    const Attribute* entity = table.find(links.front());
    const bool is_own = table.primary_entity == links.front() || (entity && entity->is_key());
    if (is_own && links.size() == 1 && table.find(name)) {
      paths.push_back(so_far);
      return;
    }
    for (const Join* join : scope_.tables.joins()) {
      if (join->from != table.name || join->on.front() != links.front()) continue;
      if (so_far.empty() && !join->at.empty() && join->at != scope_.measure.time) continue;
      Joins longer = so_far;
      longer.push_back(join);
      find_paths(scope_.project.table(join->to), links.subspan(1), name, longer, paths);
    }
  }

  const FilterScope& scope_;
  const Table& home_;
};

}  // namespace

Condition condition_of(const Filters& filters, const FilterScope& scope) {
  FilterReader reader(scope);
  Sql all;
  for (const std::string& filter : filters) {
    const Sql one = compose(filters.size() > 1 ? "({})" : "{}", reader.read(filter));
    all = all.text.empty() ? one : compose("{} AND {}", all, one);
  }
  reader.condition.sql = std::move(all);
  return std::move(reader.condition);
}

}  // namespace steelyard::dbt
