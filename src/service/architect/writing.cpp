// The architect's tools that make an edit, or try one.
#include <fmt/format.h>

#include "authoring/diff/report.h"
#include "base/arguments.h"
#include "base/text.h"
#include "service/answering.h"
#include "service/architect/architect.h"

namespace steelyard {
namespace {

constexpr std::size_t most_effects_of_an_edit = 20;
constexpr std::int64_t preview_rows = 20;

Json keys_argument(const Json& value, std::string_view key) {
  if (!value.is_object() && !value.is_null()) refuse_argument(value, key, "an object");
  return value.is_null() ? Json::object() : value;
}

Edit edit_in(const Json& arguments, Edit::Action action) {
  Edit edit{action,
            {kind_in(arguments), std::string(text_argument(arguments["name"], "name")),
             keys_argument(arguments["definition"], "definition"), keys_argument(arguments["settings"], "settings"),
             std::string(text_argument(arguments["file"], "file"))}};
  ModelObject& object = edit.object;
  if (object.name.empty() && action == Edit::Action::Add) object.name = object.definition["name"].text();
  if (object.kind.empty() || (object.name.empty() && object.kind != "model")) {
    throw Error("invalid_query", "An edit needs `kind` and `name`.");
  }
  if (action == Edit::Action::Change && object.definition.is_blank() && object.settings.is_blank()) {
    throw Error("invalid_query", "A change needs some key in `definition` or `settings`.");
  }
  return edit;
}

Edit::Action action_in(const Json& edit) {
  const std::string_view action = text_argument(edit["action"], "action");
  if (action == "add") return Edit::Action::Add;
  if (action == "change") return Edit::Action::Change;
  if (action == "remove") return Edit::Action::Remove;
  refuse_argument(edit["action"], "action", "add, change or remove");
}

void require_revision(const Call& call, const ModelVersion& present) {
  if (call.text("expected_revision") == revision_of(present.files)) return;
  // The new revision is not given away, since it stands for having read what has changed.
  throw Error("revision_conflict", "The model has changed since that revision, so nothing is written.",
              "Call read_model, see whether the edit still fits, and send it with the revision from there.");
}

std::vector<Warning> warnings_of(const Proposal& proposal, const Caller& caller) {
  std::vector<Warning> warnings;
  warnings.reserve(proposal.new_warnings.size());
  for (const Issue& issue : proposal.new_warnings) warnings.push_back({issue.code, issue.message});
  if (has_error(proposal.after.snapshot->issues)) {
    warnings.push_back({"not_served", "The model still has other errors, so its last valid version is served."});
  }
  if (Access(proposal.after.model(), caller).is_restricted()) {
    warnings.push_back({"locks_you_out", "It keeps something from this caller, who then loses these tools."});
  }
  return warnings;
}

}  // namespace

Json write_edit(const Call& call, Edit::Action action, bool is_rehearsal) {
  const Edit edit = edit_in(call.arguments, action);
  const bool is_dry = call.flag("dry_run") || is_rehearsal;
  const ModelFolder folder = folder_of(call);
  std::optional<ModelFolder::Lock> lock;
  if (!is_dry) lock.emplace(folder);
  const ModelVersion before = model_on_disk(call);
  require_revision(call, before);
  const Proposal proposal(folder, before, edit);

  if (lock) {
    folder.write(*lock, before.files, proposal.after.files);
    // The next query must see it, and the watch on the files takes a moment.
    if (!has_error(proposal.after.snapshot->issues)) call.engine.replace(proposal.after.snapshot);
  }
  Json response = Json::object({{"written", !is_dry && !proposal.diff.empty()},
                                {"revision", revision_of(is_dry ? before.files : proposal.after.files)},
                                {"diff", proposal.diff}});
  add_effects(response, proposal.changes, most_effects_of_an_edit);
  add_notes(response, {}, warnings_of(proposal, call.caller));
  return response;
}

Json preview_query(const Call& call) {
  const ModelVersion present = model_on_disk(call);
  std::shared_ptr<const Snapshot> snapshot = present.snapshot;
  if (const Json edit = keys_argument(call.arguments["edit"], "edit"); !edit.is_blank()) {
    check_keys(edit, "action kind name definition settings file");
    snapshot = Proposal(folder_of(call), present, edit_in(edit, action_in(edit))).after.snapshot;
  }
  const Json query = keys_argument(call.arguments["query"], "query");
  check_keys(query, fmt::format("{} now", query_keys));
  Call limited = call;
  limited.bounds.default_rows = preview_rows;
  const auto bind = [&](const Access& access, sql::Builder& build) {
    return bind_query(read_query(query), access, build);
  };
  return Compiled(limited, std::move(snapshot), bind).result();
}

}  // namespace steelyard
