#include "service/operation.h"

#include <fmt/format.h>

#include "base/arguments.h"
#include "base/document.h"
#include "base/suggestions.h"
#include "base/text.h"

namespace steelyard {
namespace {

constexpr int max_mends = 8;
constexpr std::size_t chars_around_retry = 40;

void check_arguments(const Operation& operation, const Json& arguments) {
  if (!arguments.is_object() && !arguments.is_null()) refuse_argument(arguments, "arguments", "an object");
  const auto is_known = [&](const Json::Member& member) {
    return std::ranges::contains(operation.parameters, member.key, &Parameter::name);
  };
  if (!std::ranges::all_of(arguments.members(), is_known)) {
    std::string names;
    for (const Parameter& parameter : operation.parameters) names.append(parameter.name).append(" ");
    check_keys(arguments, names);
  }
  for (const Parameter& parameter : operation.parameters) {
    if (parameter.use == Parameter::Use::Required && arguments[parameter.name].is_null()) {
      throw Error("invalid_query", fmt::format("{} needs `{}`.", operation.name, parameter.name));
    }
  }
}

/// The caller's arguments with every misspelling mended, if they then pass; else null.
Json retry_for(const Operation& operation, const Call& call, const Mend& mend) {
  Json arguments = mended(call.arguments, mend);
  for (int attempt = 0; attempt < max_mends && !arguments.is_null(); ++attempt) {
    try {
      check_arguments(operation, arguments);
      const Handler rehearse = operation.rehearsal ? operation.rehearsal : operation.handler;
      rehearse({call.engine, arguments, call.caller, call.bounds});
      return arguments;
    } catch (const Error& next) {
      // Any other mend changes the meaning, and the caller has not been told why.
      arguments = std::holds_alternative<Respelling>(next.mend) ? mended(arguments, next.mend) : Json();
    }
  }
  return {};
}

/// No less than the length of its JSON, and far quicker to find.
std::size_t most_chars(const Json& value) {
  constexpr std::size_t longest_escape = 6;
  std::size_t chars = longest_escape * (value.text().size() + 1);
  for (const Json& item : value.items()) chars += most_chars(item);
  for (const Json::Member& member : value.members()) {
    chars += longest_escape * (member.key.size() + 1) + most_chars(member.value);
  }
  return chars;
}

void fit(Json& response, const Operation& operation, std::size_t max_chars) {
  const auto fits = [&] { return most_chars(response) <= max_chars || response.dump().size() <= max_chars; };
  Json omitted;
  for (const std::string_view part : operation.optional_parts) {
    if (fits()) return;
    if (!response.find(part)) continue;
    response.erase(part);
    omitted.push(part);
    response.set("omitted_fields", omitted);
  }
  if (!fits()) {
    throw Error("result_too_large", fmt::format("The response would be over {} characters.", max_chars),
                "Ask for less at once.");
  }
}

Reply reply_to(const Operation& operation, const Call& call) {
  const std::optional<std::size_t> max_chars = call.bounds.max_chars;
  try {
    if (operation.bypasses_policies && is_under_policy(call.engine, call.caller)) {
      throw Error("forbidden", fmt::format("{} would go round the policies that hold for this caller.", operation.name),
                  "Ask through the model's metrics and fields.");
    }
    check_arguments(operation, call.arguments);
    Json response = operation.handler(call);
    // Lists and rows cut themselves.
    if (max_chars && operation.listing.empty()) fit(response, operation, *max_chars);
    return {std::move(response)};
  } catch (const Error& error) {
    Json details = error.to_json();
    if (max_chars && details.dump().size() > *max_chars) details.erase("candidates");
    Json retry = retry_for(operation, call, error.mend);
    const bool fits = !max_chars || details.dump().size() + retry.dump().size() + chars_around_retry < *max_chars;
    if (!retry.is_null() && fits) details.set("suggested_retry", std::move(retry));
    return {Json::object({{"error", std::move(details)}}), error.code};
  }
}

}  // namespace

std::string_view Call::text(std::string_view key) const {
  return text_argument(arguments[key], key);
}

bool Call::flag(std::string_view key) const {
  return flag_argument(arguments[key], key);
}

std::optional<std::int64_t> Call::count(std::string_view key, std::int64_t least) const {
  return count_argument(arguments[key], key, least);
}

std::size_t Call::choice(std::string_view key, const Texts& choices) const {
  const std::string_view given = text(key);
  if (given.empty()) return 0;
  if (const auto found = std::ranges::find(choices, given); found != choices.end()) return found - choices.begin();
  throw Suggestions(given, choices)
      .attach_to({"invalid_query", fmt::format("`{}` can't be '{}'.", key, excerpt(given))});
}

Warehouse& Call::warehouse() const {
  engine.require_execution();
  return engine.warehouses().named(text("connection"));
}

const sql::Dialect& Call::dialect() const {
  return engine.dialect_for(text("dialect"), text("connection"));
}

bool Operation::is_in(std::span<const std::string> toolsets) const {
  return std::ranges::contains(toolsets, toolset) || (!also_in.empty() && std::ranges::contains(toolsets, also_in));
}

bool Operation::takes_query() const {
  return std::ranges::contains(parameters, "metrics", &Parameter::name);
}

Json Operation::input_schema(bool with_unlisted) const {
  Json properties = Json::object();
  Json required;
  for (const Parameter& parameter : parameters) {
    if (parameter.use == Parameter::Use::Unlisted && !with_unlisted) continue;
    properties.set(parameter.name, parse_json(parameter.schema).set_unless_blank("description", parameter.description));
    if (parameter.use == Parameter::Use::Required) required.push(parameter.name);
  }
  return Json::object({{"type", "object"}, {"properties", std::move(properties)}})
      .set_unless_blank("required", required);
}

const Operation* operation_named(std::string_view name) {
  const auto found = std::ranges::find(operations(), name, &Operation::name);
  return found == operations().end() ? nullptr : &*found;
}

bool is_under_policy(const Engine& engine, const Caller& caller) {
  return engine.has_model() && Access(*engine.snapshot()->model, caller).is_restricted();
}

bool is_transient(const Error& error) {
  return has_word("busy timeout cancelled", error.code);
}

Reply invoke(const Operation& operation, const Call& call) {
  try {
    return reply_to(operation, call);
  } catch (const std::exception& fault) {
    return refusal({"internal_error", fmt::format("Steelyard failed: {}.", fault.what())});
  }
}

Reply refusal(const Error& error) {
  return {Json::object({{"error", error.to_json()}}), error.code};
}

std::string_view version() {
  return STEELYARD_VERSION;
}

}  // namespace steelyard
