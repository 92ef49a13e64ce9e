#include "harness/execution/venue.hpp"

#include "harness/execution/interrupt.hpp"
#include "results/run_folder.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

/// A disk with less room than this counts as full.
constexpr std::size_t room_bytes = 64 << 10;

/// The mpiruns of Open MPI 4 share a folder on each node, which one that ends may remove under one that starts.
bool lost_session_folder(std::string_view said) {
  const auto start = said.find("mkdir was unable to create the desired directory");
  if (start == std::string_view::npos) return false;
  const auto complaint = said.substr(start, said.find("Please check", start) - start);
  return complaint.contains("No such file or directory") || complaint.contains("File exists");
}

/// A requeued job numbers its steps from 0 again, and Slurm's PMIx plugin fails if a killed step of that number has
/// left its socket. srun may then exit with 0.
bool met_stale_step(std::string_view said) {
  return said.contains("launch failed: Unspecified error") && was_requeued(current_environment());
}

/// What kept `command` from starting, if that says nothing about the cell or its nodes. Else empty.
std::string false_start_of(const Warded& command, std::string_view said) {
  if (!command.ended() || command.unkillable()) return "";
  if (command.status() != 0 && lost_session_folder(said)) return "Open MPI lost its session folder before it began.";
  return met_stale_step(said) ? "Slurm could not start a step whose number the job had used before its requeue." : "";
}

}  // namespace

AttemptFolder::AttemptFolder(const Venue& venue) : TransientFolder(venue.site.shim(), venue.folder, attempt_prefix) {}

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
  write_file(path / "room", std::string(room_bytes, ' '));
}

Outcome watch_command(const Venue& venue, Warded& command, LaunchLog& log, const std::function<bool()>& enough,
                      const std::function<bool()>& start_over) {
  Outcome outcome;
  try {
    const auto deadline = std::min(seconds_from_now(venue.timeout_s + venue.queue_s), venue.stop_at);
    bool in_time = command.pump(log, deadline, enough);
    for (int tries = 1; tries < 4; ++tries) {
      const auto reason = false_start_of(command, log.head());
      if (reason.empty() || !start_over()) break;
      log.start_over(reason + " Starting it again.");
      command.restart();
      in_time = command.pump(log, deadline, enough);
    }
    if (!in_time) {
      if (Clock::now() >= venue.stop_at) throw Interrupted(out_of_time);
      outcome.timed_out_after_s = venue.timeout_s;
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
  if (!site.allocation().is_slurm()) return;
  const auto answer = capture({"scontrol", "show", "job", site.allocation().job_id}, current_environment());
  if (answer.status == 0 ? !answer.out.contains("JobState=RUNNING") : answer.error.contains("Invalid job id")) {
    throw Interrupted("Slurm ended the job");
  }
}

}  // namespace launchmatrix
