#include "support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/error.hpp"

namespace launchmatrix {
namespace {

std::vector<char*> c_strings(const Strings& strings) {
  std::vector<char*> pointers;
  for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs between vfork and exec, so it makes system calls only.
[[noreturn]] void become_child(const Spawn& what, const char* path, char** argv, char** environment,
                               volatile int& error) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) ::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  if (what.own_session) ::setsid();
  if (what.dies_with_parent) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Duplicate the descriptors first, since one stream's source may have the number of another's target.
  auto moved = what.descriptors;
  for (int& descriptor : moved) descriptor = descriptor < 0 ? -1 : ::fcntl(descriptor, F_DUPFD_CLOEXEC, 4);
  for (int target = 0; target < 4; ++target) {
    if (moved[target] >= 0) ::dup2(moved[target], target);
  }
  if (what.folder.empty() || ::chdir(what.folder.c_str()) == 0) ::execve(path, argv, environment);
  error = errno;
  ::_exit(127);
}

/// It leaves the child to be reaped.
bool has_exited(pid_t child) {
  siginfo_t info{};
  return ::waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

Fd memory_file(std::string_view text) {
  Fd file(::memfd_create("launchmatrix", MFD_CLOEXEC));
  write_all(file, text, "a file in memory");
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name, const Environment& environment) {
  const auto folders = has(name, '/') ? Strings{""} : split(lookup(environment, "PATH").value_or("/usr/bin:/bin"), ':');
  for (const auto& folder : folders) {
    const auto path = fs::path(folder) / name;
    if (::access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return fs::absolute(path);
  }
  return std::nullopt;
}

pid_t spawn(const Spawn& what) {
  const auto path = find_program(what.argv.at(0), what.environment).value_or(fs::path());
  Strings assignments;
  for (const auto& [name, value] : what.environment) assignments.push_back(name + "=" + value);
  auto argv = c_strings(what.argv);
  auto environment = c_strings(assignments);

  // posix_spawn cannot ask for a signal at the parent's death.
  volatile int error = 0;
  const pid_t child = ::vfork();  // NOLINT(bugprone-unsafe-functions)
  if (child == 0) become_child(what, path.c_str(), argv.data(), environment.data(), error);
  if (child > 0 && error == 0) return child;
  if (child > 0) {
    wait_for(child);
    errno = error;
  }
  throw_errno("cannot start " + what.argv[0]);
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int wait_for(pid_t child) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) < 0) throw_errno("cannot wait for a process");
  return shell_status(status);
}

std::optional<std::size_t> wait_readable(std::initializer_list<int> descriptors, Clock::time_point deadline) {
  std::vector<pollfd> watched;
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (::poll(watched.data(), watched.size(), static_cast<int>(std::clamp<decltype(+left)>(left, 0, 3'600'000))) > 0) {
      return std::ranges::find_if(watched, [](const pollfd& entry) { return entry.revents != 0; }) - watched.begin();
    }
    if (Clock::now() >= deadline) return std::nullopt;
  }
}

Captured capture(const Strings& argv, const Environment& environment, std::string_view input, double seconds) {
  const Fd in = memory_file(input);
  const Fd error = memory_file("");
  Pipe out;
  pid_t child = 0;
  try {
    child = spawn({.argv = argv,
                   .environment = environment,
                   .descriptors = {in.get(), out.write.get(), error.get(), -1},
                   .dies_with_parent = true});
  } catch (const std::system_error& failure) {
    return {127, "", failure.what()};
  }
  out.write = {};

  Captured captured;
  // A process that the child leaves running may hold the pipe open, so the child's own end counts too.
  constexpr double poll_s = 0.1;
  for (const auto deadline = seconds_from_now(seconds);;) {
    const bool has_ended = has_exited(child);
    if (!wait_readable({out.read.get()}, seconds_from_now(has_ended ? 0 : poll_s))) {
      if (has_ended) break;
      if (Clock::now() < deadline) continue;
      // The child is not reaped: waiting for a process that is stuck in a driver would block forever.
      ::kill(child, SIGKILL);
      return {124, captured.out, fmt::format("{} did not answer within {}", argv[0], format_duration(seconds))};
    }
    const auto more = read_some(out.read);
    if (more.empty()) break;
    captured.out += more;
  }
  captured.status = wait_for(child);
  ::lseek(error.get(), 0, SEEK_SET);
  captured.error = trim(read_all(error));
  return captured;
}

fs::path sibling_program(const std::string& name) { return fs::read_symlink("/proc/self/exe").parent_path() / name; }

}  // namespace launchmatrix
