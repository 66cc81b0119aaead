#include "warehouse/failure.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/text.h"

namespace steelyard {
namespace {

struct Wording {
  std::string_view predicate;
  std::string_view hint;
};

/// In the order of Cause.
constexpr std::array<Wording, 7> wordings = {{
    {"failed", ""},
    {"can't be reached over the network",
     "Check that it is running, and the connection's host and port. The next query connects afresh."},
    {"gave no trusted TLS connection",
     "Set `sslrootcert` to the file of the authority that signed its certificate, or choose another `sslmode`."},
    {"refused the authentication", "Check the connection's user name and credentials."},
    {"denied permission", "Queries only read, and only what the connection's user may read."},
    {"lacks a table", "Check the dataset's `source` in the model, and that this is the right database and schema."},
    {"lacks a column", "Check the field's `expression` in the model against the columns of its dataset's source."},
}};

}  // namespace

Cause cause_marked(std::string_view text, std::initializer_list<std::pair<std::string_view, Cause>> marks) {
  for (const auto& [mark, cause] : marks) {
    if (text.contains(mark)) return cause;
  }
  return Cause::Other;
}

Error warehouse_failure(std::string_view engine, Cause cause, std::string_view said) {
  const Wording& wording = wordings[std::to_underlying(cause)];
  std::string message = fmt::format("{} {}: {}", engine, wording.predicate, excerpt(said, 400));
  if (!std::string_view(".?!").contains(message.back())) message += '.';
  return {"warehouse_error", std::move(message), std::string(wording.hint)};
}

}  // namespace steelyard
