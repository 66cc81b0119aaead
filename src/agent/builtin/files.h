// `filesystem_tools`: reading, writing and searching the workspace's text files.
#pragma once

#include <string>
#include <vector>

#include "agent/tool.h"
#include "agent/workspace.h"

namespace steelyard::agent {

/// `workspace` must outlive them. What they return is within `max_bytes`, and says where it stopped.
std::vector<Tool> file_tools(const Workspace& workspace, std::size_t max_bytes);

/// Refuses all but a regular file of text as `unreadable_file`. Bytes that are not UTF-8 are kept.
std::string text_of_file(const fs::path& file, const Workspace& workspace);

// Those of file_search.cpp.
std::string glob_files(const Json& arguments, const Workspace& workspace, std::size_t max_bytes,
                       const std::stop_token& cancellation);
std::string grep_files(const Json& arguments, const Workspace& workspace, std::size_t max_bytes,
                       const std::stop_token& cancellation);

/// An argument that must be there, with its spaces kept.
const std::string& required_text(const Json& arguments, std::string_view key);

}  // namespace steelyard::agent
