#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "launchers/shim/grant.hpp"
#include "launchers/shim/modes.hpp"
#include "launchers/shim/supervisor.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

constexpr const char* mps_control = "nvidia-cuda-mps-control";
constexpr double mps_start_timeout_s = 20;
constexpr double mps_quit_timeout_s = 5;
constexpr double attempt_folder_poll_s = 2;

/// One node's daemons and their folder. Commands go only to these daemons' own pipe directories.
class MpsDaemons {
 public:
  MpsDaemons(Supervisor& supervisor, const RankOptions& options)
      : supervisor_(supervisor), folder_(node_mps_folder(options)) {
    if (!options.attempt.empty()) write_file(mark_ = options.attempt / (host_name() + mps_mark_extension), "");
    make_private_folder(folder_);
  }
  MpsDaemons(const MpsDaemons&) = delete;
  MpsDaemons& operator=(const MpsDaemons&) = delete;

  ~MpsDaemons() {
    if (supervisor_.told_to_stop()) {
      // A launcher's SIGKILL may follow its SIGTERM at once, so remove the folder first.
      remove_folder();
      supervisor_.terminate();
    } else {
      for (const auto& environment : environments_) capture({mps_control}, environment, "quit\n", mps_quit_timeout_s);
    }
    supervisor_.wait_for_all(mps_quit_timeout_s);
    supervisor_.kill_all();
    remove_folder();
  }

  /// Returns once the daemon listens in `pipes`.
  void start(Environment environment, const fs::path& pipes, const Strings& gpus) {
    make_private_folder(pipes);
    environment[mps_pipe_variable] = environment["CUDA_MPS_LOG_DIRECTORY"] = pipes;
    environment[mask_variable] = join(gpus, ",");
    const Fd changes(::inotify_init1(IN_CLOEXEC));
    if (::inotify_add_watch(changes.get(), pipes.c_str(), IN_CREATE | IN_MOVED_TO) < 0)
      throw_errno("cannot watch " + pipes.string());
    const Fd nothing = open_file("/dev/null", O_RDONLY);
    supervisor_.start({.argv = {mps_control, "-f"},
                       .environment = environment,
                       .descriptors = {nothing.get(), -1, -1, -1},
                       .dies_with_parent = true});
    for (const auto deadline = seconds_from_now(mps_start_timeout_s); !fs::exists(pipes / "control");
         read_some(changes)) {
      if (supervisor_.wait(deadline, changes.get()) != Supervisor::Event::readable)
        throw std::runtime_error("the MPS daemon did not start");
    }
    environments_.push_back(environment);
  }

  /// Starts the MPS servers early, so that their start overlaps the launcher's instead of delaying the first rank.
  void start_servers() const {
    for (const auto& environment : environments_)
      capture({mps_control}, environment, fmt::format("start_server -uid {}\n", ::getuid()), mps_start_timeout_s);
  }

 private:
  void remove_folder() const {
    std::error_code error;
    fs::remove_all(folder_, error);
    if (!error) fs::remove(mark_, error);
  }

  Supervisor& supervisor_;
  fs::path folder_;
  fs::path mark_;
  std::vector<Environment> environments_;
};

void mark_node(const RankOptions& options, const char* extension) {
  if (!options.attempt.empty()) write_file(options.attempt / (host_name() + extension), "");
}

void run_daemons(const RankOptions& options) {
  auto environment = current_environment();
  const auto grant = find_grant(options, environment);
  if (grant.fault) throw std::runtime_error(grant.fault->text);
  std::map<fs::path, Strings> served;
  for (const auto& gpu : grant.gpus) served[mps_pipe_folder(options, gpu.uuid)].push_back(gpu.uuid);

  Supervisor supervisor;
  MpsDaemons daemons(supervisor, options);
  for (const auto& [pipes, gpus] : served) daemons.start(environment, pipes, gpus);
  mark_node(options, mps_ready_extension);
  if (options.attempt.empty()) {
    fmt::print("\n{}\n", mps_ready_line);
    std::fflush(stdout);
  }
  daemons.start_servers();

  // Some launchers give standard input only to rank 0. The other keepers then wait for a signal.
  const bool has_input = !options.whole_share || launcher_rank(environment).value_or(0) == 0;
  // If slurmd dies, neither EOF nor a signal arrives, so also stop when the attempt's folder is removed.
  auto event = Supervisor::Event::deadline;
  std::error_code unknown;
  while (event == Supervisor::Event::deadline &&
         (options.attempt.empty() || fs::status(options.attempt, unknown).type() != fs::file_type::not_found))
    event = supervisor.wait(seconds_from_now(attempt_folder_poll_s), has_input ? STDIN_FILENO : -1);
  // A launcher signals the whole process group, so check for a pending signal before blaming the daemon.
  if (event == Supervisor::Event::child_ended && !supervisor.told_to_stop()) {
    throw std::runtime_error(mps_died_text);
  }
}

}  // namespace

int keep_mps(const RankOptions& options) {
  try {
    run_daemons(options);
  } catch (const std::exception& error) {
    // The message comes first, so that it is in the log when the harness sees the mark.
    fmt::print(stderr, "{}{}: {}\n", shim_error_start, host_name(), error.what());
    mark_node(options, mps_failed_extension);
    return 1;
  }
  return 0;
}

}  // namespace launchmatrix
