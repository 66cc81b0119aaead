#include "base/replace_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "base/error.h"

namespace steelyard {

void replace_file(const std::string& path, std::string_view content) {
  namespace fs = std::filesystem;
  fs::path draft;
  try {
    const fs::path target = fs::weakly_canonical(fs::absolute(path));
    fs::create_directories(target.parent_path());
    // Hidden, so that a server watching the folder does not read it.
    draft = target.parent_path() / fmt::format(".{}.{:x}", target.filename().string(), std::random_device()());

    struct stat old{};
    const bool exists = stat(target.c_str(), &old) == 0;
    const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(descriptor < 0 ? nullptr : fdopen(descriptor, "wb"),
                                                               std::fclose);
    if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
        std::fflush(file.get()) != 0 || (exists && fchmod(descriptor, old.st_mode) != 0) || fsync(descriptor) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
    fs::rename(draft, target);
  } catch (const std::system_error& failure) {
    std::remove(draft.c_str());
    throw Error("write_failed", fmt::format("Can't write {}: {}.", path, failure.code().message()));
  }
}

}  // namespace steelyard
