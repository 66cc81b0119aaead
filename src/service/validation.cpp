#include "service/validation.h"

#include "base/arguments.h"

namespace steelyard {

Json validation_report(const Reading& reading, std::optional<std::size_t> max_chars) {
  std::vector<Issue> issues = reading.issues;
  if (max_chars) std::ranges::stable_partition(issues, &Issue::is_error);
  Json listed = Json::array();
  std::size_t chars = 100;
  for (const Issue& issue : issues) {
    Json json = issue.to_json();
    chars += max_chars ? json.dump().size() + 1 : 0;
    if (max_chars && chars > *max_chars) break;
    listed.push(std::move(json));
  }
  Json report = Json::object({{"valid", !has_error(issues)}});
  if (listed.items().size() < issues.size()) report.set("total", issues.size());
  return report.set_unless_blank("issues", std::move(listed));
}

Json validate_model(const Call& call) {
  const Json& text = call.arguments["model"];
  if (!text.is_string() && !text.is_object()) refuse_argument(text, "model", "YAML or JSON text");
  const ModelFile file{.text = text.is_string() ? text.text() : text.dump()};
  return validation_report(read_models({&file, 1}), call.bounds.max_chars);
}

}  // namespace steelyard
