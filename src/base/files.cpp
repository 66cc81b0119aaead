#include "base/files.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace steelyard {

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const auto unreadable = [&](std::string_view reason) {
    return Error("unreadable_file", fmt::format("Can't read {}: {}.", path, reason));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw unreadable(std::generic_category().message(errno));

  std::string content;
  std::array<char, 1 << 16> block;
  while (!std::feof(file.get())) {
    content.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get())) throw unreadable(std::generic_category().message(errno));
    if (content.size() > max_bytes) throw unreadable(fmt::format("it is larger than {} MiB", max_bytes >> 20));
  }
  return content;
}

}  // namespace steelyard
