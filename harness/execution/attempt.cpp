#include "harness/execution/attempt.hpp"

#include <unistd.h>

#include <future>
#include <list>

#include "harness/execution/private_mps.hpp"
#include "launchers/node/survey.hpp"
#include "results/store/rank_file.hpp"
#include "support/interrupt.hpp"

namespace launchmatrix {

namespace {

/// Reads the ranks' records into `outcome`. If a launcher that reports success has left some missing or open, the file
/// system may lag. Throws Interrupted if those that are there show that the others must exist.
void read_late_records(const LaunchContext& context, const Invocation& invocation, const fs::path& folder,
                       Outcome& outcome) {
  const Launch& launch = invocation.step.launch;
  auto& ranks = outcome.ranks;
  const auto has_failed = [](const RankRecord& rank) {
    return rank.damaged || !rank.faults.empty() || rank.exit_code != 0;
  };
  const auto must_be_late = [&] {
    if (invocation.starts_all_ranks && std::ssize(ranks) < launch.tasks) return true;
    // The batch system's own launcher reports success only if its tasks ran.
    if (ranks.empty()) return launch.launcher_binds_gpus && !launch.as_typed;
    return std::ranges::any_of(ranks, [&](const RankRecord& rank) {
      return !rank.closed || (rank.worker_done && rank.world_size > std::ssize(ranks));
    });
  };
  const auto is_settled = [&] {
    ranks = read_rank_records(folder);
    if (outcome.status != 0 || outcome.timed_out_after_s != 0 || std::ranges::any_of(ranks, has_failed)) return true;
    // A whole MPI world shows that no record is missing, even if the launcher started too few ranks.
    return !must_be_late() &&
           (std::ssize(ranks) >= std::max(launch.tasks, 1) || (!ranks.empty() && ranks.front().world_size > 0));
  };
  if (!wait_for_files(context, is_settled) && must_be_late() && !outcome.launcher_complained())
    throw Interrupted(fmt::format("the records that the nodes wrote in {} are not all visible here (records-late)",
                                  context.folder.string()));
}

}  // namespace

std::vector<Outcome> run_attempt(const LaunchContext& context, const std::vector<Invocation>& invocations) {
  const AttemptFolder attempt(context);
  const auto records_of = [&](std::size_t job) {
    return invocations.size() == 1 ? attempt.path : attempt.path / std::to_string(job);
  };
  const Step& first = invocations.front().step;
  const auto nodes = first.surveyed_nodes();
  for (std::size_t job = 0; job < invocations.size(); ++job) {
    fs::create_directory(records_of(job));
    for (const auto& node : nodes) write_node_file(records_of(job), node);
  }

  std::optional<PrivateMps> mps;
  if (has_private_mps(first.launch)) {
    mps.emplace(context, first, records_of(0), fs::path(invocations.front().log).replace_extension(".mps.log"));
    if (const auto failure = mps->failure_to_start(attempt)) return {invocations.size(), *failure};
  }
  const auto mps_folder = mps ? mps->folder() : fs::path();

  // Declared after `mps`, so that ranks always end before their daemon.
  std::list<SupervisedProcess> launchers;
  std::vector<std::future<Outcome>> running;
  for (std::size_t job = 0; job < invocations.size(); ++job) {
    const Invocation& invocation = invocations[job];
    const Step& step = invocation.step;
    auto options = step.rank_options(records_of(job), mps_folder, context.timeout_s);
    options.copy_output = invocation.listener != nullptr && step.launch.tasks > 1;
    const auto argv = step.argv(context.site.shim(), options, invocation.program);
    SupervisedProcess& launcher = launchers.emplace_back(
        context.site.shim(),
        Spawn{.argv = argv, .environment = step.environment(), .folder = invocation.working_folder});
    running.push_back(
        std::async(invocations.size() == 1 ? std::launch::deferred : std::launch::async, [&, job, argv, options] {
          const Secrets secrets = invocations[job].step.secrets(invocations[job].program);
          ProgramOutput* const output = invocations[job].listener;
          LaunchLog log(
              invocations[job].log,
              [output](std::string_view text) {
                if (output != nullptr) output->feed(text);
              },
              secrets);
          const Launch& launch = invocations[job].step.launch;
          const auto forget_output = [output] {
            if (output != nullptr) output->take();
          };
          auto outcome =
              watch_command(context, launcher, log,
                            {.records = records_of(job),
                             .tasks = launch.tasks,
                             .waits_for_resources = !launch.as_typed && launch.sharing == Launch::Sharing::alone &&
                                                    !has(launch.expected_causes, CauseId("step-resources-busy")),
                             .on_restart = forget_output});
          attempt.throw_if_full(log);
          outcome.argv = secrets.hide_each(argv);
          read_late_records(context, invocations[job], records_of(job), outcome);
          if (output != nullptr) outcome.printed = output->take();
          for (const auto& rank : options.copy_output ? std::span(outcome.ranks) : std::span<RankRecord>()) {
            for (const int descriptor : {STDERR_FILENO, STDOUT_FILENO})
              output->feed_file(output_copy(records_of(job), rank, descriptor));
            outcome.printed_by_rank.push_back(output->take());
          }
          if (std::ranges::any_of(outcome.ranks, &RankRecord::overdue)) outcome.timed_out_after_s = context.timeout_s;
          append(outcome.obstacles, remote_survivors(context, invocations[job].step, records_of(job), outcome));
          return outcome;
        }));
  }
  std::vector<Outcome> outcomes;
  outcomes.reserve(running.size());
  for (auto& result : running) outcomes.push_back(result.get());

  const auto lost = mps ? mps->finish() : Findings();
  for (auto& outcome : outcomes) append(outcome.obstacles, lost);
  return outcomes;
}

}  // namespace launchmatrix
