// Watches a launcher, and waits out the trouble of the batch system and the file system.
#include <cmath>

#include "harness/execution/launch_context.hpp"
#include "launchers/batch/batch_system.hpp"
#include "results/store/rank_file.hpp"
#include "support/interrupt.hpp"

namespace launchmatrix {

namespace {

/// The most starts of one launcher. After that, its own failure fails the launch, and a refusal by the batch system
/// stops the run.
constexpr int max_starts = 4;
constexpr double max_controller_pause_s = 30 * 60;
/// A controller that takes longer than this to answer a query may also have held up a launcher.
constexpr double slow_answer_s = 3;
constexpr double controller_poll_s = 2;
/// The wait for a file system that lags is this share of a launch's timeout, and at most a minute.
constexpr double lag_share_of_timeout = 0.25;
constexpr double max_lag_s = 60;

std::vector<fs::path> records_of(const Watch& watch) {
  return watch.records.empty() ? std::vector<fs::path>() : rank_record_files(watch.records);
}

/// Why the batch system kept a launcher from starting any rank, if it did. Throws Interrupted where waiting cannot
/// help.
std::optional<std::string> refusal_in(const LaunchContext& context, const LaunchLog& log, const Watch& watch) {
  const auto findings = diagnose_log(log.head());
  if (has_cause(findings, "step-limit")) throw Interrupted("the job has reached Slurm's limit on steps (step-limit)");
  // A controller that is slow to answer explains only a failure that has no other cause.
  const bool has_own_cause = std::ranges::any_of(
      findings, [](const Finding& finding) { return is_error(finding) && !is_symptom_only(finding.cause); });
  if ((wait_for_batch_system(context) && !has_own_cause) || has_cause(findings, "controller-unreachable"))
    return "Slurm's controller did not answer (controller-unreachable)";
  if (watch.waits_for_resources && has_cause(findings, "step-resources-busy"))
    return "another step holds the job's resources (step-resources-busy)";
  return std::nullopt;
}

/// Returns false if the command is past its timeout and does not advance.
bool pump_while_advancing(const LaunchContext& context, SupervisedProcess& command, LaunchLog& log, const Watch& watch,
                          double timeout_s) {
  double queue_s = context.queue_s;
  return ends_while_advancing(
      timeout_s, [&] { return records_of(watch); },
      [&](double seconds) {
        if (command.pump(log, std::min(seconds_from_now(seconds + std::exchange(queue_s, 0)), context.stop_at),
                         watch.enough))
          return true;
        if (Clock::now() >= context.stop_at) throw Interrupted::out_of_time();
        return false;
      });
}

/// Returns the seconds after which the last start was stopped, or zero if it was not.
double run_until_started(const LaunchContext& context, SupervisedProcess& command, LaunchLog& log, const Watch& watch) {
  for (int starts = 1;; ++starts) {
    ++*context.starts;
    const auto start = Clock::now();
    const double timeout_s = starts == 1 ? watch.first_timeout_s.value_or(context.timeout_s) : context.timeout_s;
    const bool in_time = pump_while_advancing(context, command, log, watch, timeout_s);
    // The waits are halves of the timeout, so this leaves out the time that the harness itself took.
    const double stopped_after_s =
        in_time ? 0 : context.timeout_s / 2 * std::max(std::floor(2 * seconds_since(start) / context.timeout_s), 2.0);
    if (!in_time) command.stop(log);
    if (!command.ended() || command.unkillable()) return stopped_after_s;
    // Once all ranks have started, an error in the log is the program's and not the launcher's.
    const auto started = std::ssize(records_of(watch));
    if (started >= std::max(watch.tasks, 1)) return stopped_after_s;

    auto reason = in_time && starts < max_starts
                      ? false_start_in(log.head(), command.status(), context.site.allocation())
                      : std::nullopt;
    if (!reason && started == 0 && (!in_time || command.status() != 0)) {
      reason = refusal_in(context, log, watch);
      if (reason && starts >= max_starts) throw Interrupted(*reason);
    }
    if (!reason) return stopped_after_s;
    if (!watch.records.empty()) forget_ranks(watch.records);
    if (watch.on_restart) watch.on_restart();
    log.start_over(sentence(*reason) + ". Starting it again.");
    command.restart();
  }
}

}  // namespace

Outcome watch_command(const LaunchContext& context, SupervisedProcess& command, LaunchLog& log, const Watch& watch) {
  Outcome outcome;
  try {
    outcome.timed_out_after_s = run_until_started(context, command, log, watch);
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

bool wait_for_files(const LaunchContext& context, const std::function<bool()>& are_there) {
  const auto deadline =
      std::min(seconds_from_now(std::min(lag_share_of_timeout * context.timeout_s, max_lag_s)), context.stop_at);
  for (double pause_s = 0.05; !are_there(); pause_s = std::min(2 * pause_s, 1.0)) {
    if (Clock::now() >= deadline) return false;
    throw_if_interrupted(pause_s);
  }
  return true;
}

bool wait_for_batch_system(const LaunchContext& context) {
  const Allocation& job = context.site.allocation();
  const auto start = Clock::now();
  for (bool has_waited = false;; has_waited = true) {
    throw_if_interrupted(has_waited ? controller_poll_s : 0);
    const auto state = batch_system_of(job).state_of(job);
    if (state == BatchSystem::JobState::ended) throw Interrupted("Slurm ended the job");
    if (state == BatchSystem::JobState::running) return has_waited || seconds_since(start) > slow_answer_s;
    if (Clock::now() >= context.stop_at || seconds_since(start) > max_controller_pause_s)
      throw Interrupted("Slurm's controller does not answer (controller-unreachable)");
  }
}

}  // namespace launchmatrix
