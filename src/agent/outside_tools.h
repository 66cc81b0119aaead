// The tools of the MCP servers in .mcp.json.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "agent/config.h"
#include "agent/loop/audience.h"

namespace steelyard::agent {

class OutsideServer;

class OutsideTools {
 public:
  OutsideTools(std::string file, const Node& node, Audience& audience);
  ~OutsideTools();

  /// Reads the file, and connects to all the node's approved servers at once. One that fails, or is slow to start, is
  /// a warning, and is tried again for the next offer.
  Offer offer(const std::stop_token& cancellation);

 private:
  void follow_file(std::vector<Warning>& warnings, const std::stop_token& cancellation);
  /// Whether the node could use a tool of that server, and does not have it yet.
  bool is_lacking(const Json::Member& entry) const;

  std::string file_;
  const Node& node_;
  Audience& audience_;
  std::vector<std::unique_ptr<OutsideServer>> servers_;
};

}  // namespace steelyard::agent
