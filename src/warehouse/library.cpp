#include "warehouse/library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/installation.h"

namespace steelyard {
namespace {

std::string file_name(std::string_view name, std::string_view version) {
  // An installation's libraries have names of their own, which none that the process has loaded already can answer to.
  const std::string prefix = installed_path("lib/steelyard/steelyard-");
  const std::string_view dot = version.empty() ? "" : ".";
#ifdef __APPLE__
  return fmt::format("{}lib{}{}{}.dylib", prefix, name, dot, version);
#else
  return fmt::format("{}lib{}.so{}{}", prefix, name, dot, version);
#endif
}

Error load_failure(std::string_view file) {
  return {"missing_library", fmt::format("Can't load {}: {}.", file, dlerror()),
          "Install Steelyard again, or build it with ./run, which installs the libraries of environment.yml."};
}

}  // namespace

Library::Library(std::string_view name, std::string_view version)
    : file_(file_name(name, version)), handle_(dlopen(file_.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (!handle_) throw load_failure(file_);
}

Library::Symbol Library::operator[](const char* name) const {
  void* address = dlsym(handle_, name);
  if (!address) throw load_failure(file_);
  return {address};
}

}  // namespace steelyard
