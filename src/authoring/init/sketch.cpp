#include "authoring/init/sketch.h"

#include <fmt/format.h>

#include "authoring/bisect.h"
#include "base/text.h"

namespace steelyard::init {

Words FieldSketch::subject() const {
  Words rest = words;
  if (!is_identifier() || has_word("sku isbn ean", rest.back())) return rest;
  rest.erase(rest.front() == "id" ? rest.begin() : rest.end() - 1);
  return rest;
}

Fields DatasetSketch::fields_of(const std::vector<std::string>& columns) const {
  Fields found;
  for (const std::string& column : columns) {
    auto field = std::ranges::find(fields, column, &FieldSketch::name);
    if (field == fields.end()) {
      field = std::ranges::find_if(fields, [&](const FieldSketch& one) { return same_name(one.name, column); });
    }
    if (field == fields.end()) return {};
    found.push_back(&*field);
  }
  return found;
}

TableColumns DatasetSketch::columns_of(const Fields& some) const {
  TableColumns columns{profile.table};
  for (const FieldSketch* field : some) columns.names.push_back(field->name);
  return columns;
}

bool DatasetSketch::is_abbreviated_by(const Words& subject) const {
  const std::string start = noun_key(subject);
  return start.size() >= 3 && noun_key(noun).starts_with(start);
}

bool DatasetSketch::has_key(const Fields& some) const {
  const auto is_same = [&](const Fields& key) { return std::ranges::is_permutation(key, some); };
  return is_same(primary_key) || std::ranges::any_of(unique_keys, is_same);
}

std::string NamePool::claim(const std::string& wanted) {
  std::string name = wanted;
  for (int number = 2; has(name); ++number) name = fmt::format("{}_{}", wanted, number);
  taken_.insert(fold(name));
  return name;
}

void Sketch::step(std::string_view what) const {
  if (options.on_step) options.on_step(what);
}

void Sketch::attempt(std::string_view code, std::string_view failure, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (ends_the_run(error)) throw;
    warnings.push_back(
        {std::string(code), std::string(trim(fmt::format("{} {} {}", failure, error.message, error.hint)))});
  }
}

DatasetSketch* Sketch::dataset_of(std::string_view schema, std::string_view table) {
  DatasetSketch* found = nullptr;
  for (DatasetSketch& dataset : datasets) {
    const ListedTable& own = dataset.profile.table;
    if (own.schema == schema && (own.name == table || (!found && same_name(own.name, table)))) found = &dataset;
  }
  return found;
}

std::string Sketch::rows_read(const DatasetSketch& dataset) {
  const TableProfile& profile = dataset.profile;
  if (profile.rows == 1) return profile.has_more_rows ? "the first row" : "the only row";
  return fmt::format("{} {} rows", profile.has_more_rows ? "the first" : "all", fmt::group_digits(profile.rows));
}

std::vector<std::string> names_of(const Fields& fields) {
  std::vector<std::string> names;
  for (const FieldSketch* field : fields) names.push_back(field->field_name);
  return names;
}

std::string label_of(const DatasetSketch& dataset, const Fields& fields) {
  const std::string names = join(names_of(fields), ", ");
  return fields.size() == 1 ? fmt::format("{}.{}", dataset.name, names) : fmt::format("{} ({})", dataset.name, names);
}

Json extension_of(const Json& data) {
  return Json::array({Json::object({{"vendor_name", "STEELYARD"}, {"data", data}})});
}

}  // namespace steelyard::init
