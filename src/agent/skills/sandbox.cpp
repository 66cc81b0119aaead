#include "agent/skills/sandbox.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <ranges>

#include "base/installation.h"
#include "base/text.h"
#include "warehouse/interruption.h"

namespace steelyard::skills {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view system_folders = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store";
/// The rest of /etc may hold passwords.
constexpr std::string_view system_settings =
    "/etc/alternatives /etc/ld.so.cache /etc/localtime /etc/timezone /etc/passwd /etc/group /etc/nsswitch.conf "
    "/etc/fonts /etc/R /etc/perl /etc/os-release";
constexpr std::string_view network_settings =
    "/etc/resolv.conf /etc/hosts /etc/services /etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf "
    "/etc/ca-certificates /etc/pki/tls/certs /etc/pki/ca-trust";
/// What programs need from beside their `bin`. Its parent may be ~/.local, so not all of that is shown.
constexpr std::string_view installation_parts =
    "lib lib64 libexec pyvenv.cfg ssl/cacert.pem ssl/cert.pem share/zoneinfo";
constexpr std::string_view max_temporary_bytes = "1073741824";
constexpr int max_link_hops = 8;

/// The one that STEELYARD_BWRAP names, else the package's, else the build environment's, else the PATH's.
std::optional<std::string> bubblewrap() {
  if (const char* named = std::getenv("STEELYARD_BWRAP"); named && *named) return named;
  if (std::string shipped = installed_path("libexec/steelyard/bwrap"); !shipped.empty()) return shipped;
  if (access(STEELYARD_BUILT_WITH_BWRAP, X_OK) == 0) return STEELYARD_BUILT_WITH_BWRAP;
  return find_program("bwrap", harmless_variables());
}

void add_words(std::vector<std::string>& words, std::initializer_list<std::string_view> more) {
  words.insert(words.end(), more.begin(), more.end());
}

void add_system_paths(std::vector<std::string>& words, std::string_view paths) {
  for (const std::string_view path : split(paths, " ")) add_words(words, {"--ro-bind-try", path, path});
}

/// Under root, bubblewrap would leave the program every capability, and so free to undo the mounts.
std::vector<std::string> bare_sandbox(const std::string& bwrap, bool has_network) {
  std::vector<std::string> words = {bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"};
  add_words(words, {"--proc", "/proc", "--dev", "/dev"});
  // What is written here takes memory, and /dev itself can't be given a size.
  for (const char* folder : {"/tmp", "/dev/shm"}) add_words(words, {"--size", max_temporary_bytes, "--tmpfs", folder});
  add_system_paths(words, system_folders);
  add_system_paths(words, system_settings);
  if (has_network) {
    words.emplace_back("--share-net");
    add_system_paths(words, network_settings);
  }
  return words;
}

bool is_in_system_folder(const fs::path& path) {
  return std::ranges::any_of(split(system_folders, " "), [&](const fs::path& folder) { return lies_in(path, folder); });
}

fs::path home_folder() {
  const char* home = std::getenv("HOME");
  return home && *home == '/' ? resolved(home) : "/";
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

}  // namespace

std::optional<std::string> sandbox_obstacle() {
  const std::optional<std::string> bwrap = bubblewrap();
  if (!bwrap) return "bubblewrap (bwrap) is not installed";
  std::vector<std::string> words = bare_sandbox(*bwrap, false);
  words.emplace_back("true");
  try {
    const RunOutcome trial = run_program({words, harmless_variables()}, {.time_limit = 10s});
    if (trial.succeeded()) return std::nullopt;
    return fmt::format("bubblewrap can't make one on this machine ({})", excerpt(trim(trial.errors), 200));
  } catch (const Error&) {
    return fmt::format("{} can't be started", *bwrap);
  }
}

Sandbox::Sandbox(fs::path workspace, const fs::path& scratch, const std::stop_token& cancellation)
    : workspace_(std::move(workspace)), empty_folder_(scratch / "empty") {
  fs::create_directory(empty_folder_);
  set(workspace_, View::Writable);
  show(scratch);
  lock_ = open(workspace_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  try {
    while (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) pause(20ms, {cancellation});
  } catch (const Error&) {
    close(lock_);
    throw;
  }
}

Sandbox::~Sandbox() {
  for (const fs::path& placeholder : placeholders_) rmdir(placeholder.c_str());
  close(lock_);
}

void Sandbox::show(const fs::path& path) {
  const fs::path real = resolved(path);
  if (!is_present(real)) return;
  fs::path walked;
  for (const fs::path& part : path.lexically_normal()) {
    std::error_code ignored;
    walked /= part;
    if (!fs::is_symlink(walked, ignored)) continue;
    // An earlier script may have made it.
    if (lies_in(walked, workspace_) && !lies_in(real, workspace_)) return;
    links_.emplace(walked, resolved(walked));
    walked = resolved(walked);
  }
  if (view_of(real) == View::Writable) {
    guard(real, View::Readable);
  } else if (!is_in_system_folder(real)) {
    set(real, View::Readable);
  }
}

void Sandbox::show_installation(const fs::path& programs) {
  const fs::path prefix = programs.parent_path();
  const auto is_private = [&](const fs::path& folder) {
    return lies_in(workspace_, resolved(folder)) || lies_in(home_folder(), resolved(folder));
  };
  if (is_private(programs)) return;
  show(programs);
  keep_unchanged(resolved(programs));
  if (is_private(prefix)) return;
  // pyenv, asdf and their like keep every version beside a folder of this name.
  if (programs.filename() == "shims") show(prefix);
  for (const std::string_view part : split(installation_parts, " ")) show(prefix / part);
}

void Sandbox::show_programs(std::string_view search_path, const fs::path& program) {
  for (const fs::path folder : split(search_path, ":")) {
    if (folder.is_absolute()) show_installation(folder.has_filename() ? folder : folder.parent_path());
  }
  // A virtual environment's interpreter is a link into another installation.
  fs::path hop = program;
  std::error_code ignored;
  for (int count = 0; count < max_link_hops && fs::is_symlink(hop, ignored); ++count) {
    hop = (hop.parent_path() / fs::read_symlink(hop, ignored)).lexically_normal();
    show_installation(hop.parent_path());
  }
}

void Sandbox::keep_unchanged(const fs::path& path) {
  guard(path, View::Readable);
}

void Sandbox::hide(const fs::path& path) {
  guard(path, View::Hidden);
}

void Sandbox::guard(const fs::path& path, View view) {
  if (lies_in(workspace_, path) && view == View::Readable) set(workspace_, view);
  const std::optional<View> present = view_of(path);
  if (!present || *present >= view) return;
  if (*present == View::Readable) {
    if (is_present(path)) set(path, view);
    return;
  }
  // A mount can't be renamed, so with each folder on the way a mount, the path can't be moved aside and made anew.
  fs::path walked = workspace_;
  for (const fs::path& part : path.lexically_relative(workspace_)) {
    if (is_present(walked / part)) {
      set(walked /= part, View::Writable);
      continue;
    }
    std::error_code ignored;
    if (fs::create_directory(walked / part, ignored)) placeholders_.push_back(walked /= part);
    set(walked, View::Readable);
    return;
  }
  set(path, view);
}

void Sandbox::set(const fs::path& path, View view) {
  View& mounted = mounts_[path];
  mounted = std::max(mounted, view);
}

std::optional<Sandbox::View> Sandbox::view_of(const fs::path& path) const {
  for (fs::path above = path;; above = above.parent_path()) {
    if (const auto mount = mounts_.find(above); mount != mounts_.end()) return mount->second;
    if (!above.has_relative_path()) return is_in_system_folder(path) ? std::optional(View::Readable) : std::nullopt;
  }
}

Program Sandbox::around(Program program, bool has_network) const {
  std::vector<std::string> words = bare_sandbox(bubblewrap().value_or("bwrap"), has_network);
  if (const fs::path home = home_folder(); home != "/" && !is_in_system_folder(home)) {
    add_words(words, {"--size", max_temporary_bytes, "--tmpfs", home.native()});
    program.variables["HOME"] = home;
  }
  program.variables["TMPDIR"] = "/tmp";
  for (const auto& [link, target] : links_) {
    if (!view_of(link)) add_words(words, {"--symlink", target.native(), link.native()});
  }
  std::vector<std::pair<fs::path, View>> above;
  for (const auto& [path, wanted] : mounts_) {
    while (!above.empty() && !lies_in(path, above.back().first)) above.pop_back();
    const View inherited = above.empty() || path == workspace_ ? View::Writable : above.back().second;
    if (inherited == View::Hidden) continue;
    const View view = above.emplace_back(path, std::max(wanted, inherited)).second;
    std::error_code ignored;
    const fs::path source = view != View::Hidden ? path : fs::is_directory(path, ignored) ? empty_folder_ : "/dev/null";
    add_words(words, {view == View::Writable ? "--bind" : "--ro-bind", source.native(), path.native()});
  }
  add_words(words, {"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", program.folder, "--"});
  program.words.insert(program.words.begin(), words.begin(), words.end());
  return program;
}

}  // namespace steelyard::skills
