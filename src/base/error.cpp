#include "base/error.h"

#include <fmt/format.h>

#include <functional>

#include "base/text.h"

namespace steelyard {
namespace {

bool lies_within(std::string_view part, const std::string& whole) {
  constexpr std::less_equal<> before;
  return before(whole.data(), part.data()) && before(part.data() + part.size(), whole.data() + whole.size());
}

std::string spliced(const std::string& text, const Respelling& respelling) {
  return std::string(text).replace(respelling.written.data() - text.data(), respelling.written.size(),
                                   respelling.replacement);
}

/// Walks `original` and its `copy` together, since only the original has the address to look for.
bool respell(const Json& original, Json& copy, const Respelling& respelling) {
  if (original.is_string() && lies_within(respelling.written, original.text())) {
    copy = spliced(original.text(), respelling);
    return true;
  }
  for (std::size_t i = 0; i < original.items().size(); ++i) {
    if (respell(original.items()[i], copy.items()[i], respelling)) return true;
  }
  for (std::size_t i = 0; i < original.members().size(); ++i) {
    const Json::Member& member = original.members()[i];
    if (lies_within(respelling.written, member.key)) {
      copy.members()[i].key = spliced(member.key, respelling);
      return !original.find(copy.members()[i].key);
    }
    if (respell(member.value, copy.members()[i].value, respelling)) return true;
  }
  return false;
}

}  // namespace

Error::Error(std::string_view code, std::string message, std::string hint)
    : code(code), message(std::move(message)), hint(std::move(hint)) {}
// Copying the variant in the initializer draws a false warning from GCC.
Error::Error(const Error& other) : Error(other.code, {}) {
  *this = other;
}
Error::Error(Error&& other) noexcept = default;
Error& Error::operator=(const Error& other) = default;
Error& Error::operator=(Error&& other) noexcept = default;
Error::~Error() = default;

Error Error::with_candidates(std::vector<std::string> names) && {
  candidates = std::move(names);
  if (candidates.size() > max_candidates) candidates.resize(max_candidates);
  return std::move(*this);
}

Error Error::with_mend(Mend change) && {
  mend = std::move(change);
  return std::move(*this);
}

Error Error::at_line(int number) && {
  line = number;
  return std::move(*this);
}

Error Error::in_file(std::string_view path, std::string_view new_code) const {
  Error placed = *this;
  placed.code = new_code;
  placed.message = line == 0 ? fmt::format("{}: {}", path, message) : fmt::format("{}:{}: {}", path, line, message);
  placed.line = 0;
  return placed;
}

Json Error::to_json() const {
  // A message may quote what a caller sent.
  constexpr std::size_t max_message_bytes = 1'500;
  const bool is_long = message.size() > max_message_bytes;
  Json json = Json::object({{"code", code}, {"message", is_long ? excerpt(message, max_message_bytes) : message}});
  json.set_unless_blank("hint", hint).set_unless_blank("candidates", candidates);
  return json;
}

Json Warning::to_json() const {
  return Json::object({{"code", code}, {"message", message}});
}

Json mended(const Json& arguments, const Mend& mend) {
  Json copy = arguments;
  if (const auto* assignment = std::get_if<Assignment>(&mend)) return copy.set(assignment->key, assignment->value);
  const auto* respelling = std::get_if<Respelling>(&mend);
  return respelling && respell(arguments, copy, *respelling) ? copy : Json();
}

}  // namespace steelyard
