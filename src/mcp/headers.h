// The HTTP headers that repeat parts of a message, for proxies that don't read bodies.
#pragma once

#include <string_view>

#include "base/json.h"

namespace steelyard::mcp {

/// Empty where one was not sent.
struct Headers {
  std::string_view version;
  std::string_view method;
  std::string_view name;
};

/// The error response, where they don't agree with the message or name a revision that we lack; else null.
Json check_headers(const Headers& headers, const Json& message);

}  // namespace steelyard::mcp
