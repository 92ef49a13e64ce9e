#include "harness/execution/launch_context.hpp"

#include "launchers/batch/batch_system.hpp"
#include "results/store/run_folder.hpp"
#include "support/interrupt.hpp"

namespace launchmatrix {

AttemptFolder::AttemptFolder(const LaunchContext& context)
    : TransientFolder(context.site.shim(), context.folder, attempt_prefix) {}

void AttemptFolder::throw_if_full(const LaunchLog& log) const {
  const std::string_view said = log.head();
  const auto name = path.filename().string();
  for (auto at = said.find(name); at != std::string_view::npos; at = said.find(name, at + 1)) {
    const auto rest = said.substr(at, said.find('\n', at) - at);
    for (const int error : {ENOSPC, EDQUOT}) {
      if (rest.contains(std::generic_category().message(error)))
        throw std::system_error(error, std::generic_category(),
                                "a node cannot write in " + path.parent_path().string());
    }
  }
  constexpr std::size_t room_bytes = 64 << 10;  // a disk with less free space counts as full
  write_file(path / "room", std::string(room_bytes, ' '));
}

Outcome watch_command(const LaunchContext& context, SupervisedProcess& command, LaunchLog& log,
                      const std::function<bool()>& enough, const std::function<bool()>& start_over) {
  constexpr int max_starts = 4;  // including restarts after a launcher's false start
  Outcome outcome;
  try {
    const auto deadline = std::min(seconds_from_now(context.timeout_s + context.queue_s), context.stop_at);
    bool in_time = command.pump(log, deadline, enough);
    for (int tries = 1; tries < max_starts; ++tries) {
      if (!command.ended() || command.unkillable()) break;
      const auto reason = false_start_in(log.head(), command.status(), context.site.allocation());
      if (!reason || !start_over()) break;
      log.start_over(*reason + " Starting it again.");
      command.restart();
      in_time = command.pump(log, deadline, enough);
    }
    if (!in_time) {
      if (Clock::now() >= context.stop_at) throw Interrupted::out_of_time();
      outcome.timed_out_after_s = context.timeout_s;
      command.stop(log);
    }
  } catch (const Interrupted&) {
    log.finish();  // its tail is not on disk yet
    throw;
  }
  if (!command.ended()) return outcome;
  outcome.status = command.status();
  outcome.log = log.finish();
  outcome.last_lines = log.last_lines();
  if (command.unkillable())
    outcome.obstacles.push_back(make_finding("unkillable-rank", "A process of the launch did not end on SIGKILL."));
  return outcome;
}

Strings helper_argv(const Site& site, const Step& helper, const std::string& mode, const RankOptions& options) {
  auto argv = helper.launcher_words();
  argv.push_back(site.shim().string());
  append(argv, rank_arguments(options, mode));
  return argv;
}

void throw_if_job_ended(const Site& site) {
  throw_if_interrupted();
  if (batch_system_of(site.allocation()).has_ended(site.allocation())) throw Interrupted("Slurm ended the job");
}

}  // namespace launchmatrix
