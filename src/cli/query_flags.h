// Turns the flags of a query into the JSON that every interface shares.
#pragma once

#include "cli/command_line.h"

namespace steelyard::cli {

Json query_of(const QueryFlags& flags);

}  // namespace steelyard::cli
