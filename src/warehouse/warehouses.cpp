#include "warehouse/warehouses.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "base/names.h"
#include "base/settings_file.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "warehouse/file_groups.h"

namespace steelyard {
namespace {

/// Our own layout, then those of a Datus agent.yml.
const Json& profiles_in(const Json& document, const std::string& path) {
  const Json& agent = document.find("agent") ? document["agent"] : document;
  for (const Json* profiles :
       {&document["datasources"], &agent["datasources"], &agent["services"]["datasources"], &agent["namespace"]}) {
    if (!profiles->members().empty()) return *profiles;
  }
  throw Error("invalid_connection", fmt::format("{} holds no connection.", path),
              "Write them as a mapping: `datasources: {local: {type: duckdb, uri: orders.duckdb}}`.");
}

bool is_sqlite_file(const std::string& path) {
  constexpr std::string_view header = "SQLite format 3";
  std::string start(header.size(), '\0');
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored)) {
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  }
  return start == header;
}

}  // namespace

Warehouses Warehouses::of_database(const std::string& path) {
  Warehouses warehouses;
  const Json settings = Json::object({{"type", is_sqlite_file(path) ? "sqlite" : "duckdb"}, {"path", path}});
  warehouses.all_.push_back(
      std::make_unique<Warehouse>(WrittenProfile{"default", settings, std::filesystem::current_path(), true}));
  warehouses.default_ = warehouses.all_.front().get();
  return warehouses;
}

Warehouses Warehouses::of_connections_file(const std::string& path) {
  return {profiles_in(read_settings_file(path, "invalid_connection"), path),
          std::filesystem::absolute(path).parent_path(), path};
}

Warehouses Warehouses::of_profiles(const Json& profiles) {
  return {profiles, std::filesystem::current_path(), "`connections`"};
}

Warehouses::Warehouses(const Json& profiles, const std::string& folder, std::string_view origin) {
  std::vector<Warehouse*> defaults;
  for (const Json::Member& profile : profiles.members()) {
    for (const WrittenProfile& member : members_of({profile.key, profile.value, folder})) {
      all_.push_back(std::make_unique<Warehouse>(member));
      if (member.settings["default"].is_true()) defaults.push_back(all_.back().get());
    }
  }
  if (defaults.size() > 1) {
    throw Error(
        "invalid_connection",
        fmt::format("{} marks both '{}' and '{}' as the default.", origin, defaults[0]->name(), defaults[1]->name()),
        "Keep `default: true` on one of them.");
  }
  if (all_.size() == 1) default_ = all_.front().get();
  if (!defaults.empty()) default_ = defaults.front();
}

void Warehouses::keep_only(std::string_view name) {
  const auto is_named = [&](const auto& warehouse) { return warehouse->name() == name; };
  const auto is_member = [&](const auto& warehouse) { return warehouse->name().starts_with(fmt::format("{}.", name)); };
  const bool is_group = std::ranges::none_of(all_, is_named) && std::ranges::any_of(all_, is_member);
  default_ = is_group ? nullptr : &named(name);
  std::erase_if(all_,
                [&](const auto& warehouse) { return is_group ? !is_member(warehouse) : warehouse.get() != default_; });
}

Warehouse& Warehouses::named(std::string_view name) const {
  if (name.empty() && default_) return *default_;
  if (all_.empty()) {
    throw Error("no_connection", "There is no warehouse to run the query on.",
                "Pass --db PATH or --connections FILE, or put a connections.yaml beside the model.");
  }
  std::vector<std::string> names;
  for (const auto& warehouse : all_) {
    if (warehouse->name() == name) return *warehouse;
    names.push_back(warehouse->name());
  }
  for (const auto& warehouse : all_) {
    if (same_name(warehouse->name(), name)) return *warehouse;
  }
  if (name.empty()) {
    names.resize(std::min<std::size_t>(names.size(), 10));
    throw Error("no_connection", "There are several connections, and none is the default.",
                "Name one as `connection` (--connection), or give it `default: true` in the connections file.")
        .with_candidates(std::move(names));
  }
  throw Suggestions(name, names)
      .attach_to({"connection_not_found", fmt::format("No connection is named '{}'.", excerpt(name))});
}

}  // namespace steelyard
