#include "result/output.h"

#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace steelyard {

void Output::flush() {
  if (std::fwrite(text.data(), 1, text.size(), file_) != text.size() || std::fflush(file_) != 0) {
    throw Error("write_failed", "Can't write the result: " + std::generic_category().message(errno) + ".");
  }
  text.clear();
}

}  // namespace steelyard
