#include "authoring/edits/model_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <span>

#include "authoring/edits/settings.h"
#include "authoring/edits/splicing.h"
#include "authoring/yaml_writer.h"
#include "base/document.h"
#include "base/suggestions.h"
#include "base/text.h"

namespace steelyard {
namespace {

/// The lists in which one object holds others.
constexpr std::string_view holding_keys = "datasets fields relationships metrics segments tests";
/// The kinds that are listed in an extension of the model.
constexpr std::string_view extension_kinds = "segment test";

std::span<Json> each_under(Json& node, std::string_view key) {
  Json* value = node.find(key);
  return !value ? std::span<Json>() : value->is_object() ? std::span(value, 1) : std::span(value->items());
}

/// Finds them as the model's reader does.
void find_parts(Json& root, std::string_view model_name, std::vector<Json*>& parts) {
  for (Json& mapping : each_under(root, "ontology_mappings")) find_parts(mapping, model_name, parts);
  const bool is_part = is_model_part(root);
  for (Json& part :
       root.find("semantic_model") ? each_under(root, "semantic_model") : std::span(&root, is_part ? 1 : 0)) {
    if (same_name(part["name"].text(), model_name)) parts.push_back(&part);
  }
}

std::vector<Json*> parts_in(std::vector<Json>& documents, std::string_view model_name) {
  std::vector<Json*> parts;
  for (Json& root : documents) find_parts(root, model_name, parts);
  return parts;
}

bool is_own_key(std::string_view key) {
  return !has_word(holding_keys, key) && !has_word(extension_keys, key);
}

void change_keys(Json& node, const ModelObject& change) {
  for (const auto& [key, value, line] : change.definition.members()) {
    if (value.is_null()) {
      node.erase(key);
    } else {
      node.set(key, value);
    }
  }
  for (const auto& [key, value, line] : change.settings.members()) set_setting(node, key, value);
}

/// Replacing a whole list would drop what the caller may never have read, such as a policy.
void require_own_keys(const ModelObject& change) {
  for (const Json* keys : {&change.definition, &change.settings}) {
    for (const Json::Member& member : keys->members()) {
      if (is_own_key(member.key) && (change.kind != "model" || member.key != "name")) continue;
      throw Error("invalid_query", fmt::format("A change to a {} can't set its `{}`.", change.kind, member.key),
                  "Add, change or remove each object by itself, and put an extension's keys in `settings`.");
    }
  }
}

}  // namespace

std::string ModelObject::identity_of(std::string_view kind, std::string_view name) {
  return kind == "model" ? "model" : fmt::format("{} {}", kind, fold(name));
}

bool is_wording(std::string_view key) {
  return has_word("description ai_context label", key);
}

struct ModelText::Place {
  std::string_view kind;
  std::string name;
  Source* source;
  Json* node;
  /// Null for a part of the model.
  Json* list = nullptr;
  /// The dataset, or the part of the model, that it stands in.
  Json* owner = nullptr;

  void read_into(ModelObject& object) const {
    if (object.kind.empty()) {
      object = {.kind = std::string(kind), .name = name, .file = source->file.path, .line = node->line()};
    }
    for (const Json::Member& member : node->members()) {
      if (is_own_key(member.key) && member.key != "name") object.definition.set(member.key, member.value);
    }
    for (const Json* data : extensions_of(*node)) {
      for (const Json::Member& member : data->members()) {
        if (is_own_key(member.key)) object.settings.set(member.key, member.value);
      }
    }
  }

  /// Adds the places of those objects of `held` that `holder` lists.
  void list_into(std::vector<Place>& all, Json& holder, std::string_view held) const {
    Json* items = holder.find(fmt::format("{}s", held));
    for (Json& item : items ? std::span(items->items()) : std::span<Json>()) {
      const Place one{held, (kind == "dataset" ? name + '.' : "") + item["name"].text(), source, &item, items, node};
      all.push_back(one);
      if (held != "dataset") continue;
      one.list_into(all, item, "field");
      one.list_into(all, item, "metric");
    }
  }
};

ModelText::ModelText(const std::vector<ModelFile>& files, std::string_view model_name) : model_name_(model_name) {
  for (const ModelFile& file : files) {
    if (!may_hold_model(file.text)) continue;
    Source source{file};
    try {
      source.documents = parse_yaml_or_json(file.text);
    } catch (const Error& error) {
      throw error.in_file(file.path, "invalid_model");
    }
    for (Json& root : source.documents) open_extensions(root);
    if (!parts_in(source.documents, model_name).empty()) sources_.push_back(std::move(source));
  }
}

std::vector<ModelText::Place> ModelText::places() const {
  std::vector<Place> all;
  for (Source& source : sources_) {
    for (Json* node : parts_in(source.documents, model_name_)) {
      const Place part{"model", model_name_, &source, node};
      all.push_back(part);
      for (const std::string_view kind : {"dataset", "relationship", "metric"}) part.list_into(all, *node, kind);
      for (Json* data : extensions_of(*node)) {
        for (const std::string_view kind : split(extension_kinds, " ")) part.list_into(all, *data, kind);
      }
    }
  }
  return all;
}

std::vector<ModelObject> ModelText::objects() const {
  std::vector<ModelObject> all;
  for (const Place& place : places()) {
    place.read_into(place.kind == "model" && !all.empty() ? all.front() : all.emplace_back());
  }
  return all;
}

ModelText::Place ModelText::place_of(const std::vector<Place>& all, const ModelObject& wanted) {
  Suggestions suggestions(wanted.name);
  const Place* first_part = nullptr;
  for (const Place& place : all) {
    if (place.kind != wanted.kind) continue;
    if (place.kind != "model") {
      if (same_name(place.name, wanted.name)) return place;
      continue;
    }
    // The model may be spread over files, and a key is changed in the one that has it.
    ModelObject part;
    place.read_into(part);
    const auto shares_key = [](const Json& a, const Json& b) {
      return std::ranges::any_of(a.members(), [&](const Json::Member& member) { return b.find(member.key); });
    };
    if (shares_key(wanted.definition, part.definition) || shares_key(wanted.settings, part.settings)) return place;
    if (!first_part) first_part = &place;
  }
  if (first_part) return *first_part;
  for (const Place& place : all) {
    if (place.kind != wanted.kind) continue;
    suggestions.offer(place.name);
    suggestions.offer(place.name, (*place.node)["name"].text());
  }
  // There is no retry: a guess at a name must not change or remove another object.
  throw Error("unknown_object", fmt::format("No {} is named '{}'.", wanted.kind, excerpt(wanted.name)))
      .with_candidates(suggestions.candidates());
}

ModelObject ModelText::object(std::string_view kind, std::string_view name) const {
  const Place place = place_of(places(), {.kind = std::string(kind), .name = std::string(name)});
  if (kind == "model") return objects().front();
  ModelObject found;
  place.read_into(found);
  return found;
}

ModelText::Place ModelText::owner_for(const ModelObject& object) {
  std::vector<Place> all = places();
  if (object.kind == "field" || object.kind == "metric") {
    const std::string name = fold(object.name);
    for (const Place& place : all) {
      if (place.kind == "dataset" && name.starts_with(fold(place.name) + '.')) return place;
    }
    const std::size_t dot = object.name.find('.');
    if (dot != std::string::npos) return place_of(all, {.kind = "dataset", .name = object.name.substr(0, dot)});
    if (object.kind == "field") throw Error("invalid_query", "A field's `name` is written dataset.field.");
  }
  if (!object.file.empty()) std::erase_if(all, [&](const Place& one) { return one.source->file.path != object.file; });
  if (all.empty()) {
    const Json part = Json::object({{"name", model_name_}});
    Source& source = sources_.emplace_back(ModelFile{object.file}, std::vector{part});
    return {"model", model_name_, &source, source.documents.data()};
  }
  for (const Place& place : all | std::views::reverse) {
    const auto part = std::ranges::find(all, place.owner, &Place::node);
    if (place.kind == object.kind && part != all.end() && part->kind == "model") return *part;
  }
  return all.front();
}

void ModelText::add(const ModelObject& object) {
  const auto is_namesake = [&](const Place& one) {
    return one.kind == object.kind && same_name(one.name, object.name);
  };
  if (object.kind == "model" || std::ranges::any_of(places(), is_namesake)) {
    throw Error("duplicate_name", fmt::format("There is a {} named '{}' already.", object.kind, excerpt(object.name)),
                "Change that one, or choose another name.");
  }
  const Place owner = owner_for(object);
  const std::string name = owner.kind == "dataset" ? object.name.substr(owner.name.size() + 1) : object.name;
  Json node = Json::object({{"name", name}});
  change_keys(node, object);
  if (node["name"] != Json(name) && node["name"] != Json(object.name)) {
    throw Error("invalid_query", "`definition` gives another name than `name` does.", "Leave it out there.");
  }
  node.set("name", name);

  Json* holder = owner.node;
  const std::string key = object.kind + 's';
  if (has_word(extension_kinds, object.kind)) {
    const auto lists_them = [&](const Json* data) { return data->find(key) != nullptr; };
    if (std::ranges::none_of(extensions_of(*holder), lists_them)) set_setting(*holder, key, Json::array());
    const std::vector<Json*> extensions = extensions_of(*holder);
    holder = *std::ranges::find_if(extensions, lists_them);
  }
  if (!(*holder)[key].is_array()) holder->set(key, Json::array());
  holder->find(key)->push(std::move(node));
  owner.source->is_edited = true;
}

void ModelText::apply(const Edit& edit) {
  if (edit.action == Edit::Action::Add) {
    add(edit.object);
    return;
  }
  const Place place = place_of(places(), edit.object);
  place.source->is_edited = true;
  if (edit.action == Edit::Action::Change) {
    require_own_keys(edit.object);
    change_keys(*place.node, edit.object);
    return;
  }
  if (!place.list) throw Error("invalid_query", "The model itself can't be removed.");
  std::vector<Json>& items = place.list->items();
  items.erase(items.begin() + (place.node - items.data()));
}

std::vector<ModelFile> ModelText::files() const {
  std::vector<ModelFile> all;
  for (const auto& [file, documents, is_edited] : sources_) {
    std::string& text = all.emplace_back(file).text;
    if (!is_edited) continue;
    std::vector<Json> wanted = documents;
    for (Json& root : wanted) close_extensions(root);
    text = text.empty() ? yaml_document(wanted.front()) : spliced_to(std::move(text), wanted);
  }
  std::ranges::sort(all, {}, &ModelFile::path);
  return all;
}

}  // namespace steelyard
