#include "authoring/diff/impact.h"

#include <fmt/format.h>

#include <unordered_map>

#include "authoring/diff/meanings.h"
#include "authoring/diff/rerouting.h"
#include "authoring/simplest_query.h"
#include "base/text.h"
#include "engine/drafts.h"
#include "policy/access.h"

namespace steelyard {
namespace {

/// A metric that both versions answer.
struct LastingMetric {
  MetricId old_id;
  MetricId new_id;
  Json query;
  bool is_changed = false;
};

/// The settings of the model that draw periods, each with a grain that would show it.
constexpr auto calendar_settings = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"timezone", "day"}, {"week_start", "week"}, {"fiscal_year_start", "fiscal_year"}, {"calendar", "fiscal_month"}});

Json by_time(Json query, std::string_view grain) {
  if (Json* groups = query.find("group_by")) {
    std::erase_if(groups->items(), [](const Json& group) { return group.text().starts_with("metric_time:"); });
  }
  return with_item(std::move(query), "group_by", fmt::format("metric_time:{}", grain));
}

/// "a, b, c and 4 more"
std::string some_of(const Texts& names) {
  constexpr std::size_t most = 6;
  const std::string first = join(std::span(names).first(std::min(names.size(), most)), ", ");
  return names.size() > most ? fmt::format("{} and {} more", first, names.size() - most) : first;
}

class ImpactFinder {
 public:
  ImpactFinder(Changes& changes, const Model& before, const Model& after, std::string_view dialect)
      : changes_(changes),
        before_(before.for_dialect(dialect)),
        after_(after.for_dialect(dialect)),
        only_on_(dialect),
        dialect_(sql::dialect_named(dialect.empty() ? "duckdb" : dialect)) {
    for (const ObjectEdit& edit : changes.edits) {
      const bool is_only_wording = std::ranges::all_of(edit.keys, is_wording, &ObjectEdit::Key::name);
      if (edit.action == Edit::Action::Change && is_only_wording) continue;
      edits_.emplace(ModelObject::identity_of(edit.kind, edit.name), &edit - changes.edits.data());
    }
  }

  void find(std::span<const Json> queries) {
    if (edits_.empty()) return;
    for (const Json& query : queries) attempt(query);
    for (const Test& test : after_.tests) {
      if (!test.fault && !test.definition.find("error")) attempt(test.definition["query"]);
    }
    for (const MetricId id : ids<MetricId>(before_.metrics.size())) metric(id);
    for (const DatasetId id : ids<DatasetId>(before_.datasets.size())) {
      for (const FieldId one : before_[id].fields) field(one);
      const DatasetId* now = steelyard::find(after_.datasets_by_name, before_[id].name);
      if (now) joins_to(id, *now);
      policies(id, now);
    }
    for (const Segment& one : before_.segments) segment(one);
    if (!rerouting_.is_none()) roles();
    calendar();
    visibility();
  }

 private:
  /// Whether both versions answer it. One that only the older answers is a breakage.
  bool attempt(const Json& query) {
    if (refusal_of(before_, query, dialect_)) return false;
    const std::optional<Error> refusal = refusal_of(after_, query, dialect_);
    if (refusal) changes_.add_breakage(query, *refusal);
    return !refusal;
  }

  /// Null where the older version has no query that gives it.
  Json old_query_of(std::string_view metric) const {
    try {
      return simplest_query(before_, metric, dialect_);
    } catch (const Error&) {
      return {};
    }
  }

  std::optional<std::size_t> edit_of(const Element* element) const {
    const std::string_view name =
        element->noun == "field" ? static_cast<const Field*>(element)->full_name : element->name;
    const auto edit = edits_.find(ModelObject::identity_of(element->noun, name));
    return edit == edits_.end() ? std::nullopt : std::optional(edit->second);
  }

  /// Whether a query on it could be answered otherwise. Most of a large model is spared its trials by this.
  bool is_touched(const Meaning& was, const Meaning& is) const {
    const auto is_edited = [&](const Element* element) { return edit_of(element).has_value(); };
    return !rerouting_.is_none() || edits_.contains("model") || was.digest != is.digest ||
           std::ranges::any_of(was.uses, is_edited) || std::ranges::any_of(is.uses, is_edited);
  }

  /// `uses` are of either version.
  void note(MeaningChange change, std::initializer_list<const std::set<const Element*>*> uses) {
    const auto is_same = [&](const MeaningChange& other) {
      return other.kind == change.kind && other.name == change.name;
    };
    if (!only_on_.empty() && std::ranges::any_of(changes_.meanings, is_same)) return;
    if (!only_on_.empty()) change.effect += fmt::format(" on {}", only_on_);
    for (const std::set<const Element*>* elements : uses) {
      for (const Element* element : *elements) {
        if (const std::optional<std::size_t> edit = edit_of(element)) add_once(change.causes, *edit);
      }
    }
    std::ranges::sort(change.causes);
    changes_.meanings.push_back(std::move(change));
  }

  /// Whether they differ.
  bool compare(const Meaning& was, const Meaning& is, MeaningChange change) {
    if (was.digest != is.digest) note(std::move(change), {&was.uses, &is.uses});
    return was.digest != is.digest;
  }

  void metric(MetricId id) {
    const std::string name(before_[id].name);
    const Json query = old_query_of(name);
    const MetricId* now = steelyard::find(after_.metrics_by_name, name);
    const bool is_usable = now && !before_[id].fault && !after_[*now].fault;
    if (is_usable && was_.of(id).digest == is_.of(*now).digest && !is_touched(was_.time_of(id), is_.time_of(*now))) {
      if (!query.is_null()) lasting_.push_back({id, *now, query});
      return;
    }
    const bool lasts = !query.is_null() && attempt(query);
    if (!is_usable) return;

    std::vector<Json> over_time;
    for (const std::string_view grain : {"month", "day", "year", "quarter", "week", "hour"}) {
      if (!lasts || !attempt(by_time(query, grain))) continue;
      if (over_time.empty()) over_time.push_back(by_time(query, grain));
    }
    std::vector<Json> all = over_time;
    if (lasts && !std::ranges::contains(all, query)) all.insert(all.begin(), query);
    const bool is_changed = compare(was_.of(id), is_.of(*now), {"metric", name, "changes in value", {}, all});
    if (!is_changed && !over_time.empty()) {
      compare(was_.time_of(id), is_.time_of(*now), {"time", name, "goes by another time", {}, over_time});
    }
    if (lasts) lasting_.push_back({id, *now, query, is_changed});
  }

  /// The first query of a metric that is otherwise the same, with `item` in its list `key`.
  std::vector<Json> shown_by(std::string_view key, std::string_view item) const {
    for (const bool takes_changed : {false, true}) {
      for (const LastingMetric& metric : lasting_) {
        if (metric.is_changed != takes_changed) continue;
        const Json query = with_item(metric.query, key, item);
        if (!refusal_of(before_, query, dialect_) && !refusal_of(after_, query, dialect_)) return {query};
      }
    }
    return {};
  }

  bool is_touched(const Field& old, const Field& now, const Meaning& was, const Meaning& is) const {
    return is_touched(was, is) || edit_of(&before_[old.dataset]) || old.is_time != now.is_time ||
           before_.fields_by_bare_name.at(old.name).size() != after_.fields_by_bare_name.at(old.name).size();
  }

  void field(FieldId id) {
    const Field& old = before_[id];
    const std::optional<FieldUse> now = after_.find_field(before_[old.dataset].name, old.name);
    const Meaning was = was_.of(id);
    const Meaning is = now ? is_.of(now->field) : Meaning();
    if (now && !is_touched(old, after_[now->field], was, is)) return;
    const auto group_by = [&](std::string_view group) { return attempt(with_item({}, "group_by", group)); };
    if (!group_by(old.full_name)) return;
    group_by(old.name);
    for (const std::string_view grain : old.is_time ? std::span(grain_names) : std::span<const std::string_view>()) {
      group_by(fmt::format("{}:{}", old.full_name, grain));
    }
    if (was.digest == is.digest) return;
    note({"field",
          std::string(old.full_name),
          "groups and filters differently",
          {},
          shown_by("group_by", old.full_name)},
         {&was.uses, &is.uses});
  }

  /// One that both versions have, to stand for its dataset in a query.
  std::optional<std::string_view> lasting_field(DatasetId id) const {
    std::optional<std::string_view> found;
    for (const FieldId one : before_[id].fields) {
      const Field& field = before_[one];
      if (field.fault || !after_.find_field(before_[id].name, field.name)) continue;
      const auto holds_it = [&](const Key& key) { return std::ranges::contains(key, one); };
      if (!field.is_time && !is_numeric(field.type) && std::ranges::none_of(before_[id].keys, holds_it)) {
        return field.full_name;
      }
      if (!found) found = field.full_name;
    }
    return found;
  }

  static Meaning routes(Meanings& meanings, const Metric& metric, DatasetId to) {
    Meaning all;
    for (const DatasetId home : metric.homes) {
      all.digest += meanings.route(home, to).digest;
      all.uses.insert_range(meanings.route(home, to).uses);
    }
    return all;
  }

  bool may_join_otherwise(const LastingMetric& metric, DatasetId to) const {
    // Its value stays where it moves to another dataset of the same rows, but that has joins of its own.
    const auto stays = [&](DatasetId old, DatasetId now) {
      return !rerouting_.may_affect(old, to) && same_name(before_[old].name, after_[now].name);
    };
    return metric.is_changed || !std::ranges::equal(before_[metric.old_id].homes, after_[metric.new_id].homes, stays);
  }

  void joins_to(DatasetId old, DatasetId now) {
    const std::optional<std::string_view> group = lasting_field(old);
    MeaningChange change{"join", std::string(before_[old].name)};
    std::set<const Element*> uses;
    Texts metrics;
    for (const LastingMetric& metric : lasting_) {
      if (!group || !may_join_otherwise(metric, old)) continue;
      const Meaning was = routes(was_, before_[metric.old_id], old);
      const Meaning is = routes(is_, after_[metric.new_id], now);
      if (was.digest == is.digest && !metric.is_changed) continue;
      const Json query = with_item(metric.query, "group_by", *group);
      if (!attempt(query) || metric.is_changed) continue;
      if (change.queries.empty()) change.queries.push_back(query);
      metrics.push_back(before_[metric.old_id].name);
      uses.insert_range(was.uses);
      uses.insert_range(is.uses);
    }
    change.effect = fmt::format("splits and filters {} differently", some_of(metrics));
    if (!metrics.empty()) note(std::move(change), {&uses});
  }

  /// A query may name a relationship, and so take one that no route does.
  void roles() {
    for (const Relationship& old : before_.relationships) {
      const std::optional<std::string_view> field = old.fault ? std::nullopt : lasting_field(old.to);
      if (!field) continue;
      const std::string group = fmt::format("{}{}", old.name, field->substr(before_[old.to].name.size()));
      const RelationshipId* now = steelyard::find(after_.relationships_by_name, old.name);
      for (const LastingMetric& metric : lasting_) {
        if (before_[metric.old_id].homes != std::vector{old.from}) continue;
        const Json query = with_item(metric.query, "group_by", group);
        const auto is_about_it = [&](const MeaningChange& one) {
          return one.kind == "join" && one.name == before_[old.to].name;
        };
        if (attempt(query) && now && std::ranges::none_of(changes_.meanings, is_about_it)) {
          compare(was_.of(old), is_.of(after_[*now]), {"join", std::string(old.name), "joins other rows", {}, {query}});
        }
        break;
      }
    }
  }

  void segment(const Segment& old) {
    const auto now =
        std::ranges::find_if(after_.segments, [&](const Segment& one) { return same_name(one.name, old.name); });
    const std::optional<std::string_view> group = old.fault ? std::nullopt : lasting_field(old.dataset);
    if (group) attempt(with_item(with_item({}, "group_by", *group), "segments", old.name));
    if (old.fault || now == after_.segments.end() || now->fault) return;
    const Meaning was = was_.of(old);
    const Meaning is = is_.of(*now);
    if (was.digest == is.digest) return;
    note({"segment", std::string(old.name), "has other members", {}, shown_by("segments", old.name)},
         {&was.uses, &is.uses});
  }

  void policies(DatasetId old, const DatasetId* now) {
    const Meaning was = was_.guards_of(old);
    const Meaning is = now ? is_.guards_of(*now) : Meaning();
    const char* effect = is.digest == 0    ? "is no longer under any row policy"
                         : was.digest == 0 ? "comes under a row policy"
                                           : "shows other rows to callers under a policy";
    compare(was, is, {"policy", std::string(before_[old].name), effect});
  }

  void calendar() {
    const auto edit = edits_.find("model");
    const Meaning was = was_.calendar_table();
    const Meaning is = is_.calendar_table();
    for (const auto& [setting, grain] : calendar_settings) {
      const bool is_set = edit != edits_.end() &&
                          std::ranges::contains(changes_.edits[edit->second].keys, setting, &ObjectEdit::Key::name);
      if (!is_set && (setting != "calendar" || was.digest == is.digest)) continue;
      MeaningChange change{"calendar", std::string(setting), "moves the periods of every metric"};
      if (is_set) change.causes = {edit->second};
      for (const LastingMetric& metric : lasting_) {
        if (change.queries.empty() && attempt(by_time(metric.query, grain))) {
          change.queries.push_back(by_time(metric.query, grain));
        }
      }
      is_set ? note(std::move(change), {}) : note(std::move(change), {&was.uses, &is.uses});
    }
  }

  /// Callers with no role, and with each role that either version names.
  std::vector<Caller> kinds_of_caller() const {
    Texts roles;
    for (const Model* model : {&before_, &after_}) {
      for (const Field& one : model->fields) roles.append_range(one.visible_to);
      for (const Metric& one : model->metrics) roles.append_range(one.visible_to);
    }
    if (roles.empty()) return {};
    std::vector<Caller> callers = {{.name = "callers with no role"}};
    for (const std::string_view role : roles) {
      if (role == "*" || std::ranges::contains(callers, role, &Caller::name)) continue;
      callers.push_back({std::string(role), {std::string(role)}});
    }
    return callers;
  }

  void visibility() {
    const std::vector<Caller> callers = kinds_of_caller();
    const auto check = [&](std::string_view name, auto old, auto now) {
      Texts gained;
      Texts lost;
      for (const Caller& caller : callers) {
        const bool sees = Access(after_, caller).sees(now);
        if (sees != Access(before_, caller).sees(old)) (sees ? gained : lost).push_back(caller.name);
      }
      if (gained.empty() && lost.empty()) return;
      std::vector<std::string> effects;
      if (!gained.empty()) effects.push_back("becomes visible to " + some_of(gained));
      if (!lost.empty()) effects.push_back("is hidden from " + some_of(lost));
      const Meaning was = was_.of(old);
      const Meaning is = is_.of(now);
      note({"visibility", std::string(name), join(effects, ", and ")}, {&was.uses, &is.uses});
    };
    for (const LastingMetric& metric : lasting_) check(before_[metric.old_id].name, metric.old_id, metric.new_id);
    for (const FieldId id : ids<FieldId>(before_.fields.size())) {
      const Field& old = before_[id];
      const std::optional<FieldUse> now = after_.find_field(before_[old.dataset].name, old.name);
      if (old.is_declared && now && !old.fault && !after_[now->field].fault) check(old.full_name, id, now->field);
    }
  }

  Changes& changes_;
  const Model& before_;
  const Model& after_;
  std::string_view only_on_;
  const sql::Dialect& dialect_;
  Meanings was_{before_};
  Meanings is_{after_};
  Rerouting rerouting_{before_, after_};
  /// The positions of those that are more than wording, by their objects' identities.
  std::unordered_map<std::string, std::size_t> edits_;
  std::vector<LastingMetric> lasting_;
};

}  // namespace

void add_impact(Changes& changes, const Model& before, const Model& after, std::string_view dialect,
                std::span<const Json> queries) {
  ImpactFinder(changes, before, after, dialect).find(queries);
}

}  // namespace steelyard
