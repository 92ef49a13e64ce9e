#include "launchers/shim/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "support/process.hpp"

namespace launchmatrix {

Supervisor::Supervisor() {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::signal(SIGPIPE, SIG_IGN);
  ::signal(SIGCHLD, SIG_DFL);
  sigset_t watched;
  sigemptyset(&watched);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&watched, number);
  ::sigprocmask(SIG_BLOCK, &watched, nullptr);
  signals_ = Fd(::signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));
}

pid_t Supervisor::start(const Spawn& what) { return statuses_.emplace(spawn(what), std::nullopt).first->first; }

bool Supervisor::told_to_stop() {
  reap();
  return told_to_stop_;
}

bool Supervisor::reap() {
  for (signalfd_siginfo signal{}; ::read(signals_.get(), &signal, sizeof signal) > 0;) {
    told_to_stop_ = told_to_stop_ || signal.ssi_signo != SIGCHLD;
  }
  while (true) {
    int status = 0;
    const pid_t child = ::waitpid(-1, &status, WNOHANG);
    if (child <= 0) return child == 0;
    if (statuses_.contains(child)) statuses_[child] = status;
  }
}

Supervisor::Event Supervisor::wait(Clock::time_point deadline, int descriptor) {
  while (true) {
    reap();
    if (std::ranges::any_of(statuses_, [](const auto& entry) { return entry.second.has_value(); }))
      return Event::child_ended;
    if (told_to_stop_) return Event::told_to_stop;
    const auto ready = wait_readable({signals_.get(), descriptor}, deadline);
    if (!ready) return Event::deadline;
    if (*ready == 1) return Event::readable;
  }
}

bool Supervisor::wait_for_all(double seconds) {
  for (const auto deadline = seconds_from_now(seconds);;) {
    reap();
    if (std::ranges::all_of(statuses_, [](const auto& entry) { return entry.second.has_value(); })) return true;
    if (!wait_readable({signals_.get()}, deadline)) return false;
  }
}

void Supervisor::terminate() {
  reap();
  for (const auto& [child, status] : statuses_) {
    if (!status) ::kill(child, SIGTERM);
  }
}

void Supervisor::terminate_orphans(double seconds) {
  std::set<pid_t> told;
  for (const auto deadline = seconds_from_now(seconds); reap();) {
    for (const pid_t child : own_children()) {
      if (told.insert(child).second) ::kill(child, statuses_.contains(child) ? SIGKILL : SIGTERM);
    }
    if (!wait_readable({signals_.get()}, deadline) || Clock::now() >= deadline) return;
  }
}

bool Supervisor::kill_all() {
  // The children of a killed process are reparented to this one, so repeat until none is left.
  for (const auto deadline = seconds_from_now(dying_s); reap();) {
    for (const pid_t child : own_children()) ::kill(child, SIGKILL);
    if (!wait_readable({signals_.get()}, deadline)) return false;
  }
  return true;
}

}  // namespace launchmatrix
