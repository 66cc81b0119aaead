#include "model/issue.h"

namespace steelyard {

std::string Issue::place() const {
  if (line == 0) return file;
  return (file.empty() ? "line " : file + ':') + std::to_string(line);
}

Json Issue::to_json() const {
  Json json = Json::object({{"severity", is_error() ? "error" : "warning"}, {"code", code}, {"message", message}});
  json.set_unless_blank("hint", hint).set_unless_blank("file", file);
  return line == 0 ? json : json.set("line", line);
}

}  // namespace steelyard
