#include "agent/server_approval.h"

#include <fmt/format.h>

#include <boost/hash2/sha2.hpp>
#include <utility>

#include "base/replace_file.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/variables.h"

namespace steelyard::agent {
namespace {

bool is_personal(const fs::path& folder) {
  return folder == resolved(personal_config_folder()) || folder == resolved(path_from("", "~/.datus/conf"));
}

/// Variables stay unread, so that the person sees which of theirs the server would get.
Json without_written_secrets(Json value) {
  for (Json::Member& member : value.members()) {
    const bool is_written_out = member.value.is_string() && !member.value.text().contains("${");
    member.value = is_written_out && names_secret(member.key) ? "***" : without_written_secrets(member.value);
  }
  return value;
}

}  // namespace

ServerApproval::ServerApproval(const std::string& file, Json::Member entry)
    : file_(resolved(fs::absolute(file).parent_path()) / fs::path(file).filename()), entry_(std::move(entry)) {}

void ServerApproval::require(const Permissions& permissions, Audience& audience,
                             const std::stop_token& cancellation) const {
  std::error_code ignored;
  if (is_personal(file_.parent_path()) || fs::exists(answer_file(true), ignored)) return;
  const auto unapproved = [&](std::string_view why, std::string hint) {
    return Error("permission_denied", fmt::format("The server '{}' {}.", excerpt(entry_.key), why), std::move(hint));
  };

  if (!fs::exists(answer_file(false), ignored)) {
    const Consent consent = audience.ask(
        {.summary = fmt::format("Use the MCP server '{}' of {}", entry_.key, file_.string()),
         .details = {without_written_secrets(entry_.value).dump()},
         .always_ask_because = "A command runs with all your rights. Your answer holds until the entry changes."},
        cancellation);
    if (cancellation.stop_requested()) throw Error("cancelled", "The question was not answered.");
    if (consent == Consent::NobodyToAsk) {
      if (permissions.loosest_in("mcp." + entry_.key) == Permission::Allow) return;
      throw unapproved(
          "needs approval, and nobody can be asked",
          fmt::format("Run `steelyard mcp list` on a terminal, or put the rule {{tool: mcp.{}, permission: "
                      "allow}} in agent.yml.",
                      entry_.key));
    }
    keep(consent != Consent::Refused);
    if (consent != Consent::Refused) return;
  }
  throw unapproved("was declined", "`steelyard mcp list` asks again.");
}

void ServerApproval::forget_refusal() const {
  std::error_code ignored;
  fs::remove(answer_file(false), ignored);
}

/// Named by a digest, since the entry may hold a key.
fs::path ServerApproval::answer_file(bool is_yes) const {
  const std::string identity = Json::array({file_.string(), entry_.key, entry_.value}).dump();
  boost::hash2::sha2_256 digest;
  digest.update(identity.data(), identity.size());
  return fmt::format("{}/servers/{}.{}", personal_state_folder(), to_string(digest.result()), is_yes ? "yes" : "no");
}

void ServerApproval::keep(bool is_yes) const {
  try {
    replace_file(answer_file(is_yes), fmt::format("{} in {}\n", entry_.key, file_.string()));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the person is then asked again.
  }
}

}  // namespace steelyard::agent
