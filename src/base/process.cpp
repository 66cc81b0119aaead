#include "base/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/text.h"

#ifdef __APPLE__
extern char** environ;
#endif

namespace steelyard {
namespace {

Error cannot_start(std::string_view program, std::string_view reason) {
  return {"cannot_start", fmt::format("Can't start {}: {}.", program, reason)};
}

/// Views of `texts`, as exec takes them.
std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1, nullptr);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::string executable_of(const Program& program) {
  if (program.words.empty()) throw cannot_start("a program", "the command is empty");
  const std::string& name = program.words[0];
  if (std::ranges::any_of(program.words, [](const std::string& word) { return word.contains('\0'); })) {
    throw cannot_start(excerpt(name), "the command holds a NUL character");
  }
  if (name.contains('/')) return name;
  std::optional<std::string> found = find_program(name, program.variables);
  if (!found) throw cannot_start(name, "it is not on the PATH");
  return *std::move(found);
}

}  // namespace

Variables own_variables() {
  Variables variables;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

Variables harmless_variables() {
  Variables variables;
  for (const char* name : {"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TMPDIR", "TZ", "LANG", "LC_ALL"}) {
    if (const char* value = std::getenv(name)) variables.emplace(name, value);
  }
  return variables;
}

std::optional<std::string> find_program(std::string_view name, const Variables& variables) {
  const auto path = variables.find("PATH");
  for (const std::string_view folder : split(path == variables.end() ? "/usr/bin:/bin" : path->second.c_str(), ":")) {
    std::string file = fmt::format("{}/{}", folder, name);
    std::error_code ignored;
    if (folder.starts_with('/') && std::filesystem::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) {
      return file;
    }
  }
  return std::nullopt;
}

Process::Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw cannot_start("a program", std::generic_category().message(errno));
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  reading_ = ends[0];
  writing_ = ends[1];
}

Process::Pipe::~Pipe() {
  close(Reading);
  close(Writing);
}

void Process::Pipe::close(End end) {
  if (const int descriptor = std::exchange(end == Reading ? reading_ : writing_, -1); descriptor >= 0) {
    ::close(descriptor);
  }
}

bool Process::Pipe::read_into(std::string& text) {
  if (reading_ < 0) return false;
  std::array<char, 1 << 16> block;
  const ssize_t size = read(reading_, block.data(), block.size());
  if (size == 0) close(Reading);
  if (size > 0) text.append(block.data(), size);
  return size > 0;
}

Process::Process(const Program& program) {
  spawn(program);
  // We keep the reading end of its input, so that writing to a dead program never raises SIGPIPE.
  output_pipe_.close(Pipe::Writing);
  errors_pipe_.close(Pipe::Writing);
  for (const int end : {input_pipe_[Pipe::Writing], output_pipe_[Pipe::Reading], errors_pipe_[Pipe::Reading]}) {
    fcntl(end, F_SETFL, O_NONBLOCK);
  }
}

void Process::spawn(const Program& program) {
  const std::string executable = executable_of(program);
  std::vector<std::string> words = program.words;
  std::vector<std::string> variables;
  for (const auto& [name, value] : program.variables) variables.push_back(fmt::format("{}={}", name, value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input_pipe_[Pipe::Reading], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output_pipe_[Pipe::Writing], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors_pipe_[Pipe::Writing], STDERR_FILENO);
#ifdef __APPLE__
  constexpr int closing_the_rest = POSIX_SPAWN_CLOEXEC_DEFAULT;
#else
  constexpr int closing_the_rest = 0;
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#endif
  if (!program.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, program.folder.c_str());

  // It inherits no signal that we ignore or block.
  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | closing_the_rest);

  const int failure = posix_spawn(&id_, executable.c_str(), &actions, &attributes, null_terminated(words).data(),
                                  null_terminated(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw cannot_start(words[0], std::generic_category().message(failure));
}

// It is reaped only here, so until now its id can't have passed to another process.
Process::~Process() {
  kill(-id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Process::write(std::string_view bytes) {
  input_.append(bytes);
  deliver_input();
}

void Process::close_input() {
  is_input_complete_ = true;
  deliver_input();
}

void Process::terminate() const {
  kill(-id_, SIGTERM);
}

void Process::deliver_input() {
  if (!input_.empty()) {
    const ssize_t size = ::write(input_pipe_[Pipe::Writing], &input_[delivered_], input_.size() - delivered_);
    delivered_ += std::max<ssize_t>(size, 0);
    if (delivered_ < input_.size()) return;
    input_.clear();
    delivered_ = 0;
  }
  if (is_input_complete_) input_pipe_.close(Pipe::Writing);
}

bool Process::pump(std::chrono::milliseconds patience) {
  const bool has_exited = status().has_value();
  // What it left running might hold the pipes open for ever.
  if (has_exited) kill(-id_, SIGKILL);

  std::array<pollfd, 3> waited = {{{input_.empty() ? -1 : input_pipe_[Pipe::Writing], POLLOUT, 0},
                                   {output_pipe_[Pipe::Reading], POLLIN, 0},
                                   {errors_pipe_[Pipe::Reading], POLLIN, 0}}};
  // With its output closed it is about to exit, for which there is nothing to poll.
  if (output_pipe_[Pipe::Reading] < 0) patience = std::min(patience, std::chrono::milliseconds(1));
  poll(waited.data(), waited.size(), has_exited ? 0 : static_cast<int>(patience.count()));

  deliver_input();
  const bool has_output = output_pipe_.read_into(output_);
  const bool has_errors = errors_pipe_.read_into(errors_);
  return has_output || has_errors || !has_exited;
}

std::optional<int> Process::status() const {
  siginfo_t info{};
  if (waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

RunOutcome run_program(const Program& program, const RunOptions& options) {
  const auto deadline = std::chrono::steady_clock::now() + options.time_limit;
  Process process(program);
  process.write(options.input);
  process.close_input();

  RunOutcome outcome;
  while (outcome.ending == RunOutcome::Ending::Exited && process.pump(std::chrono::milliseconds(20))) {
    for (std::string* stream : {&process.output(), &process.errors()}) {
      if (stream->size() <= options.max_output_bytes) continue;
      stream->resize(options.max_output_bytes);
      outcome.is_truncated = true;
    }
    if (options.cancellation.stop_requested()) outcome.ending = RunOutcome::Ending::Cancelled;
    if (std::chrono::steady_clock::now() >= deadline) outcome.ending = RunOutcome::Ending::TimedOut;
  }
  if (outcome.ending == RunOutcome::Ending::Exited) outcome.status = process.status().value_or(-1);
  outcome.output = std::move(process.output());
  outcome.errors = std::move(process.errors());
  return outcome;
}

}  // namespace steelyard
