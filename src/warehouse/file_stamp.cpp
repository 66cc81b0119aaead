#include "warehouse/file_stamp.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>

namespace steelyard {

std::string file_stamp(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "absent;";
  std::error_code ignored;
  const auto written = std::filesystem::last_write_time(path, ignored).time_since_epoch();
  return fmt::format("{}:{}:{}:{};", status.st_ino, status.st_size, status.st_ctime, written.count());
}

}  // namespace steelyard
