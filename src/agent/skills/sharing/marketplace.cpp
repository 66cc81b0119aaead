#include "agent/skills/sharing/marketplace.h"

#include <fmt/format.h>

#include <random>

#include "agent/skills/sharing/archive.h"
#include "base/document.h"
#include "base/names.h"
#include "base/secrets.h"
#include "base/text.h"
#include "warehouse/uri.h"
#include "warehouse/web/http_client.h"

namespace steelyard::skills {
namespace {

constexpr std::chrono::minutes marketplace_patience(2);

/// The marketplace says why in `detail`.
std::string reason_in(const HttpResponse& response) {
  try {
    const Json detail = parse_json(response.body)["detail"];
    if (!detail.is_null()) return detail.is_string() ? detail.text() : detail.dump();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a proxy answered, in words of its own.
  }
  return message_in(response);
}

class Marketplace final : public Source {
 public:
  Marketplace(const std::string& url, std::string token)
      : client_("The marketplace", url), url_(url), token_(std::move(token)) {
    if (!token_.empty() && !client_.is_private()) {
      throw Error("invalid_url", fmt::format("The token would go to {} in the clear.", url), "Use https.");
    }
  }

  std::vector<Listing> search(std::string_view words) override {
    const Json answer = client_.json_of(request({.target = "/search?" + url_encoded({{"q", words}})}));
    std::vector<Listing> found;
    for (const Json& skill : answer["skills"].items()) {
      found.push_back({skill["name"].text(), skill["latest_version"].text(), skill["description"].text()});
    }
    return found;
  }

  Bundle fetch(std::string_view name, std::string_view version) override {
    const std::string path = '/' + percent_encoded(name);
    const bool wants_latest = version.empty();
    const std::string wanted =
        wants_latest ? client_.json_of(request({.target = path}, name))["latest_version"].text() : std::string(version);
    if (!is_plain_label(wanted)) throw client_.failure(Cause::Other, fmt::format("it names no version of '{}'", name));
    const std::string what = fmt::format("{}@{}", name, wanted);
    Bundle bundle =
        unpacked(request({.target = fmt::format("{}/{}/download", path, percent_encoded(wanted))}, what).body);
    // The name decides which folder is replaced, and which permission rules apply.
    if (const Skill skill = bundle.skill(); !same_name(skill.name, name)) {
      throw Error("unsafe_skill",
                  fmt::format("The marketplace sent the skill '{}' in place of '{}'.", skill.name, name));
    }
    return bundle;
  }

  void publish(const Bundle& bundle) override {
    const Skill skill = bundle.skill();
    if (skill.version.empty()) {
      throw Error("invalid_skill", "A skill needs a `version` to be published in a marketplace.");
    }
    Json card = Json::object({{"name", skill.name},
                              {"version", skill.version},
                              {"description", skill.description},
                              {"tags", skill.tags},
                              {"skill_md_content", bundle.files().find(skill_file)->second.content}});
    for (const char* key : {"owner", "license", "compatibility", "allowed_commands", "changelog"}) {
      card.set_unless_blank(key, skill.front_matter[key]);
    }
    request({"POST", "", {{"Content-Type", "application/json"}}, card.dump()});

    std::random_device random;
    const std::string boundary = fmt::format("steelyard{:08x}{:08x}{:08x}", random(), random(), random());
    std::string form = fmt::format(
        "--{0}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{1}-{2}.tar.gz\"\r\n"
        "Content-Type: application/gzip\r\n\r\n{3}\r\n--{0}--\r\n",
        boundary, skill.name, skill.version, packed(bundle));
    request({"POST",
             fmt::format("/{}/{}/upload", percent_encoded(skill.name), percent_encoded(skill.version)),
             {{"Content-Type", "multipart/form-data; boundary=" + boundary}},
             std::move(form)});
  }

 private:
  /// A success. Its target is below /api/skills, and a 404 says that there is no `skill`, if that is given.
  HttpResponse request(HttpRequest request, std::string_view skill = {}) {
    request.target = fmt::format("{}/api/skills{}", url_, request.target);
    if (!token_.empty()) request.headers.emplace_back("Authorization", "Bearer " + token_);
    const Interruption interruption{.deadline = std::chrono::steady_clock::now() + marketplace_patience};
    HttpResponse response = client_.open(std::move(request), interruption).rest(interruption, max_bundle_bytes);
    if (response.is_ok()) return response;
    if (response.status == 404 && !skill.empty()) {
      throw Error("unknown_skill", fmt::format("The marketplace has no '{}'.", excerpt(skill)),
                  "`steelyard skill search WORDS` finds skills.");
    }
    Error error =
        client_.failure(Cause::Other, fmt::format("HTTP {} {}", response.status, blotted(reason_in(response), token_)));
    if (response.status == 409) error.code = "skill_exists";
    if (response.status == 401 || response.status == 403) {
      error.hint = token_.empty() ? "Set STEELYARD_MARKETPLACE_TOKEN." : "Check the token, and what it may do.";
    }
    throw Error(std::move(error));
  }

  HttpClient client_;
  std::string url_;
  std::string token_;
};

}  // namespace

std::unique_ptr<Source> open_marketplace(const std::string& url, const std::string& token) {
  return std::make_unique<Marketplace>(url, token);
}

}  // namespace steelyard::skills
