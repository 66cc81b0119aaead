#include "warehouse/quoting.h"

#include <algorithm>

namespace steelyard {

std::string sql_string(std::string_view text) {
  return sql_name(text, {.quote = '\''});
}

std::string sql_name(std::string_view text, const Naming& naming) {
  std::string out(1, naming.quote);
  for (const char c : text) {
    if (c == naming.quote || (naming.has_escapes && c == '\\')) out += naming.has_escapes ? '\\' : naming.quote;
    out += c;
  }
  return out + naming.quote;
}

std::string sql_table(const TableName& table, const Naming& naming) {
  std::vector<std::string> parts;
  for (TableName::Part part : table.parts) {
    if (naming.fold && !part.quoted) std::ranges::transform(part.text, part.text.begin(), naming.fold);
    parts.push_back(sql_name(part.text, naming));
  }
  return join(parts, ".");
}

}  // namespace steelyard
