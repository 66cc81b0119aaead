// A project's .mcp.json may be a stranger's, so none of its servers is started or contacted until the person agrees.
#pragma once

#include <stop_token>
#include <string>

#include "agent/loop/audience.h"
#include "agent/paths.h"
#include "agent/permissions.h"

namespace steelyard::agent {

/// The answer is kept in the person's state folder, for one entry of one file, as it is written now.
class ServerApproval {
 public:
  ServerApproval(const std::string& file, Json::Member entry);

  /// Asks, unless an answer is kept or the file is the person's own. `permissions` count only where nobody can be
  /// asked, since they may have come with the file. Refuses with `permission_denied` or `cancelled`.
  void require(const Permissions& permissions, Audience& audience, const std::stop_token& cancellation) const;
  void grant() const { keep(true); }
  void forget_refusal() const;

 private:
  fs::path answer_file(bool is_yes) const;
  void keep(bool is_yes) const;

  fs::path file_;
  Json::Member entry_;
};

}  // namespace steelyard::agent
