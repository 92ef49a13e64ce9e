#include "harness/execution/attempt.hpp"

#include <sys/resource.h>

#include <future>
#include <list>

#include "harness/execution/interrupt.hpp"
#include "harness/execution/remains.hpp"
#include "launchers/survey.hpp"
#include "results/rank_file.hpp"
#include "results/run_folder.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

std::size_t count_lines(std::string_view text, std::string_view line) {
  std::size_t count = 0;
  for (auto at = text.find(line); at != std::string_view::npos; at = text.find(line, at + 1)) ++count;
  return count;
}

/// A disk with less room than this counts as full.
constexpr std::size_t room_bytes = 64 << 10;

}  // namespace

AttemptFolder::AttemptFolder(const Venue& venue) : TransientFolder(venue.site.shim(), venue.folder, attempt_prefix) {}

void AttemptFolder::throw_if_full(const LaunchLog& log) const {
  const std::string_view said = log.head();
  const auto name = path.filename().string();
  for (auto at = said.find(name); at != std::string_view::npos; at = said.find(name, at + 1)) {
    const auto rest = said.substr(at, said.find('\n', at) - at);
    for (const int error : {ENOSPC, EDQUOT}) {
      if (contains(rest, std::generic_category().message(error)))
        throw std::system_error(error, std::generic_category(),
                                "a node cannot write in " + path.parent_path().string());
    }
  }
  write_file(path / "room", std::string(room_bytes, ' '));
}

Outcome watch_command(const Venue& venue, Warded& command, LaunchLog& log, const std::function<bool()>& enough) {
  Outcome outcome;
  try {
    if (!command.pump(log, std::min(seconds_from_now(venue.timeout_s + venue.queue_s), venue.stop_at), enough)) {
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
  outcome.last_lines = log.last_lines();
  outcome.log = log.finish();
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

std::size_t room_for_launches(std::size_t wanted) {
  constexpr rlim_t descriptors_each = 16;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  // No further than needed, since the ranks inherit it.
  limit.rlim_cur = std::clamp<rlim_t>((wanted + 4) * descriptors_each, limit.rlim_cur, limit.rlim_max);
  if (::setrlimit(RLIMIT_NOFILE, &limit) != 0) ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::max<std::size_t>(limit.rlim_cur / descriptors_each, 5) - 4;
}

fs::path new_mps_folder() { return "/tmp/launchmatrix-mps-" + random_token(); }

Strings keeper_command(const Site& site, const Step& step, const fs::path& attempt, const fs::path& mps_folder) {
  if (!has_private_mps(step.launch)) return {};
  Step helper = helper_step(site.allocation(), *step.stack, step.launch.launcher, step.nodes, true);
  helper.launch.mps = step.launch.mps;
  return helper_argv(site, helper, "mps", helper.rank_options(attempt, mps_folder, 0));
}

void throw_if_job_ended(const Site& site) {
  throw_if_interrupted();
  if (!site.allocation().is_slurm()) return;
  const auto answer = capture({"scontrol", "show", "job", site.allocation().job_id}, current_environment());
  if (answer.status == 0 ? !contains(answer.out, "JobState=RUNNING") : contains(answer.error, "Invalid job id")) {
    throw Interrupted("Slurm ended the job");
  }
}

std::vector<Outcome> run_attempt(const Venue& venue, const std::vector<Invocation>& invocations) {
  const AttemptFolder attempt(venue);
  const auto records_of = [&](std::size_t job) {
    return invocations.size() == 1 ? attempt.path : attempt.path / std::to_string(job);
  };
  const Step& first = invocations.front().step;
  const auto nodes = first.surveyed_nodes();
  for (std::size_t job = 0; job < invocations.size(); ++job) {
    fs::create_directory(records_of(job));
    for (const auto& node : nodes) write_node_file(records_of(job), node);
  }

  const auto mps_folder = has_private_mps(first.launch) ? new_mps_folder() : fs::path();
  std::optional<LaunchLog> keeper_log;
  std::optional<Warded> keeper;
  const auto stop_keeper = [&] {
    keeper->stop(*keeper_log);
    remove_lost_mps_folders(venue, first, records_of(0), mps_folder);
  };
  if (!mps_folder.empty()) {
    const auto argv = keeper_command(venue.site, first, records_of(0), mps_folder);
    keeper_log.emplace(fs::path(invocations.front().log).replace_extension(".mps.log"), nullptr,
                       Secrets(first.stack->environment));
    const bool input_reaches_all = venue.site.allocation().kind != Allocation::Kind::host_list;
    // Not the cell's variables: they are for its ranks.
    keeper.emplace(venue.site.shim(), Spawn{argv, first.stack->environment}, input_reaches_all ? 15 : 2);
    const auto ready = [&] { return count_lines(keeper_log->head(), mps_ready_line) == first.nodes.size(); };
    const auto start = watch_command(venue, *keeper, *keeper_log,
                                     [&] { return ready() || contains(keeper_log->head(), shim_error_start); });
    if (!ready() || keeper->ended()) {
      stop_keeper();
      attempt.throw_if_full(*keeper_log);
      const auto said = start.timed_out_after_s != 0 ? "It did not answer. " : "";
      return {invocations.size(),
              Outcome{.argv = argv,
                      .obstacles = {make_finding("mps-daemon-unreachable", fmt::format("MPS did not start. {}{}", said,
                                                                                       keeper_log->last_lines()))}}};
    }
  }

  // Declared after the keeper, so that ranks always end before their daemon.
  std::list<Warded> launchers;
  std::vector<std::future<Outcome>> running;
  for (std::size_t job = 0; job < invocations.size(); ++job) {
    const auto& [step, program, log_file, working_folder, listener] = invocations[job];
    const auto argv =
        step.argv(venue.site.shim(), step.rank_options(records_of(job), mps_folder, venue.timeout_s), program);
    Warded& launcher = launchers.emplace_back(
        venue.site.shim(), Spawn{.argv = argv, .environment = step.environment(), .folder = working_folder});
    running.push_back(std::async(invocations.size() == 1 ? std::launch::deferred : std::launch::async, [&, job, argv] {
      const Secrets secrets(invocations[job].step.environment());
      LaunchLog log(invocations[job].log, invocations[job].listener, secrets);
      auto outcome = watch_command(venue, launcher, log);
      attempt.throw_if_full(log);
      outcome.argv = secrets.hide_each(argv);
      outcome.ranks = read_rank_records(records_of(job));
      if (std::ranges::any_of(outcome.ranks, &RankRecord::overdue)) outcome.timed_out_after_s = venue.timeout_s;
      append(outcome.obstacles, remote_survivors(venue, invocations[job].step, records_of(job), outcome));
      return outcome;
    }));
  }
  std::vector<Outcome> outcomes;
  outcomes.reserve(running.size());
  for (auto& result : running) outcomes.push_back(result.get());

  if (keeper) {
    // A keeper that is killed takes its daemons with it, and says nothing.
    const bool lost = keeper->pump(*keeper_log, Clock::now());
    stop_keeper();
    if (lost || contains(keeper_log->head(), mps_died_text)) {
      const auto evidence = fmt::format("{}. The log ends: {}", sentence(mps_died_text), keeper_log->last_lines());
      for (auto& outcome : outcomes) outcome.obstacles.push_back(make_finding("mps-server-failed", evidence));
    }
  }
  return outcomes;
}

}  // namespace launchmatrix
