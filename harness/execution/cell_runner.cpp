#include "harness/execution/cell_runner.hpp"

#include <fmt/format.h>

#include <list>
#include <ranges>

#include "harness/judge/binary.hpp"
#include "harness/judge/blame.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/program_output.hpp"
#include "harness/plan/planner.hpp"
#include "harness/plan/scripts.hpp"
#include "harness/plan/suite_groups.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

using ResultsBySuite = std::map<std::string, SuiteResult>;

/// Compares the MPI libraries of `program` and the worker. A mismatch is an error: the program's ranks may start as
/// singletons that each report success.
Findings other_mpi(const SiteProgram& program, const Step& step) {
  const auto file = find_program(program.command.front(), step.environment());
  if (!file || step.launch.tasks == 1) return {};
  auto findings = compare_binaries(program.command.front(), read_binary(*file), read_binary(step.stack->worker), {});
  for (auto& finding : findings) {
    if (finding.cause == CauseId("pmi-mismatch")) finding.severity = Severity::error;
  }
  return findings;
}

bool reads_output(const SiteProgram& program) {
  return !program.success.empty() || !program.failure.empty() || !program.metrics.empty();
}

/// Runs a cell's jobs concurrently, or one job alone. The constructor makes all the launches.
class JobsRun {
 public:
  JobsRun(const LaunchContext& context, const Matrix& matrix, std::vector<Step> steps, std::string name,
          CellRecord& record)
      : context_(context),
        matrix_(matrix),
        steps_(std::move(steps)),
        name_(std::move(name)),
        record_(record),
        nodes_(steps_.front().surveyed_nodes()),
        results_(steps_.size()) {
    for (const auto& group : suite_groups(matrix_, steps_.front())) {
      if (group.kind == SuiteGroup::Kind::program) {
        run_program(group);
      } else if (group.kind == SuiteGroup::Kind::health) {
        // After a hang or a rank that cannot be killed, another launch would only wait.
        const auto failed = [](const auto& entry) { return entry.second.status == Status::fail; };
        if (std::ranges::none_of(results_.front(), failed)) read_health_after_programs(group);
      } else {
        run_suites(group);
      }
    }
  }

  const SuiteResult& result(std::size_t job, const std::string& suite) const { return results_[job].at(suite); }
  const std::vector<Rank>& ranks() const { return ranks_; }
  /// The launcher's variable that gave every rank its local rank; empty if the shim had to count some of them.
  std::string local_rank_variable() const {
    return local_rank_variables_.size() == 1 ? *local_rank_variables_.begin() : "";
  }

 private:
  /// The invocations of `group` in every job, each with a log and a script that repeats it.
  std::vector<Invocation> prepare(const SuiteGroup& group) {
    std::vector<Invocation> invocations;
    ++attempts_;
    for (std::size_t job = 0; job < steps_.size(); ++job) {
      auto program = program_of(group, matrix_, steps_[job]);
      const auto stem = fmt::format("launches/{}{}{}", name_, steps_.size() > 1 ? fmt::format(".job{}", job + 1) : "",
                                    attempts_ > 1 ? fmt::format(".{}", attempts_) : "");
      const auto script = context_.folder / (stem + ".sh");
      write_file(script,
                 repeat_script(context_.site, steps_[job], program, context_.timeout_s,
                               group.kind == SuiteGroup::Kind::program ? &program_named(matrix_, group.suites.front())
                                                                       : nullptr));
      fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
      if (steps_.size() > 1 && group.kind == SuiteGroup::Kind::worker)
        append(program, {fmt::format("--job={}", job), fmt::format("--jobs={}", steps_.size())});
      record_.logs.push_back(stem + ".log");
      invocations.push_back({steps_[job], std::move(program), context_.folder / record_.logs.back()});
      invocations.back().starts_all_ranks =
          std::ranges::count(ranks_, job_number(job), &Rank::job) == steps_[job].launch.tasks;
    }
    return invocations;
  }

  std::vector<Outcome> launch(const std::vector<Invocation>& invocations) {
    auto outcomes = run_attempt(context_, invocations);
    if (record_.command.empty()) record_.command = outcomes.front().argv;
    // Slurm may still hold the resources of a step that was stopped, and would refuse the next one.
    if (std::ranges::any_of(outcomes, [](const Outcome& outcome) { return outcome.timed_out_after_s != 0; })) {
      for (auto& step : steps_) allow_overlap(context_.site.allocation(), step.command);
    }
    if (!ranks_.empty()) return outcomes;
    for (const auto& rank : outcomes.front().ranks) local_rank_variables_.insert(rank.local_rank_variable);
    for (std::size_t job = 0; job < outcomes.size(); ++job) {
      for (auto& rank : ranks_of(outcomes[job].ranks, nodes_)) {
        rank.job = job_number(job);
        ranks_.push_back(std::move(rank));
      }
    }
    return outcomes;
  }

  void run_suites(SuiteGroup group) {
    while (!group.suites.empty()) {
      auto workload = matrix_.workload;
      workload.suites = group.suites;
      const auto outcomes = launch(prepare(group));
      auto settled = group.suites.size();
      for (std::size_t job = 0; job < steps_.size(); ++job) {
        auto judged =
            judge_suites(steps_[job].launch, nodes_, workload, outcomes[job], group.kind == SuiteGroup::Kind::worker);
        settled = std::min(settled, judged.size());
        for (auto& result : judged) {
          if (group.kind == SuiteGroup::Kind::eigen) add_findings(result, judge_driven_gpus(outcomes[job].ranks));
          // A suite is launched again if another job crashed or hung in it. Keep an earlier failure.
          auto& kept = results_[job].try_emplace(result.suite, result).first->second;
          if (kept.status == Status::pass) kept = std::move(result);
        }
      }
      group.suites.erase(group.suites.begin(), group.suites.begin() + static_cast<std::ptrdiff_t>(settled));
    }
  }

  void run_program(const SuiteGroup& group) {
    const SiteProgram& program = program_named(matrix_, group.suites.front());
    auto invocations = prepare(group);
    std::list<ProgramOutput> outputs;
    for (auto& invocation : invocations) {
      const auto& folder = invocation.working_folder = fs::path(invocation.log).replace_extension(".d");
      fs::remove_all(folder);  // left by an interrupted attempt; links are removed, not followed
      fs::create_directory(folder);
      for (const auto& input : program.inputs) fs::create_symlink(input, folder / input.filename());
      auto& output = outputs.emplace_back(program, invocation.step.secrets(invocation.program));
      if (program.output.empty() && reads_output(program)) invocation.listener = &output;
    }
    const auto outcomes = launch(invocations);

    auto output = outputs.begin();
    for (std::size_t job = 0; job < steps_.size(); ++job, ++output) {
      auto& result = results_[job][program.name] = {
          .suite = program.name, .status = Status::pass, .labels = {to_string(Label::data_not_verified)}};
      add_findings(result, results_[job].at("placement").findings);
      add_findings(result, other_mpi(program, steps_[job]));
      add_findings(result, judge_program_launch(steps_[job].launch, nodes_, outcomes[job]));
      auto printed = outcomes[job].printed;
      if (!program.output.empty()) {
        const auto file = invocations[job].working_folder / program.output;
        if (!fs::is_regular_file(file) && result.status == Status::pass) {
          add_findings(result,
                       {make_finding("program-failed", fmt::format("The program did not write {}.", program.output))});
        }
        output->feed_file(file);
        printed = output->take();
      }
      judge_output(program, printed, outputs_by_rank(job, outcomes[job], result), result);
    }
  }

  /// Each rank's output, with the rank numbers of the worker's launch. Empty if only the whole launch's output can be
  /// judged.
  std::vector<RankOutput> outputs_by_rank(std::size_t job, const Outcome& outcome, SuiteResult& result) const {
    std::map<std::pair<std::string, int>, int> numbers;
    for (const auto& rank : ranks_) {
      if (rank.job == job_number(job)) numbers[{rank.host, rank.local_rank}] = rank.rank;
    }
    std::vector<RankOutput> outputs;
    for (const auto& [rank, printed] : std::views::zip(outcome.ranks, outcome.printed_by_rank))
      outputs.push_back(
          {numbers.try_emplace({rank.host, rank.local_rank}, rank.rank).first->second, rank.host, printed});
    const auto cut = std::ranges::find_if(outcome.ranks, &RankRecord::output_cut);
    if (outputs.empty() || cut == outcome.ranks.end()) return outputs;
    // One rank's copy was cut short. If no other rank printed a metric, the whole output gives that rank's metrics.
    outputs.erase(outputs.begin() + (cut - outcome.ranks.begin()));
    if (std::ranges::any_of(outputs, [](const RankOutput& other) { return !other.printed.metrics.empty(); })) {
      add_findings(result, {make_finding("incomplete-results",
                                         fmt::format("Rank {} printed more than {}, so its own metrics are not known.",
                                                     cut->rank, format_size(max_output_copy_bytes)))});
    }
    return {};
  }

  /// Launches the worker to read the GPUs' health, which a site's program does not do. Each program's result gets the
  /// findings since the reading before the programs.
  void read_health_after_programs(const SuiteGroup& group) {
    const auto outcomes = launch(prepare(group));
    std::map<std::string, Rank*> readers;
    for (auto& rank : ranks_) {
      if (!health_readings(rank).empty()) readers[rank.gpu] = &rank;
    }
    for (const auto& [job, outcome] : std::views::enumerate(outcomes)) {
      std::vector<Rank> spans;
      for (const auto& rank : outcome.ranks) {
        const auto readings = health_readings(rank);
        if (readings.empty() || !readers.contains(rank.gpu)) continue;
        Rank& reader = *readers.at(rank.gpu);
        spans.emplace_back(rank).health = {health_readings(reader).back(), readings.back()};
        reader.health = {reader.health.front(), readings.back()};
      }
      auto findings = judge_health(steps_[job].launch, pointers_to(spans));
      // A GPU that the program has left unusable shows as a failure of this launch.
      append(findings,
             judge_suites(steps_[job].launch, nodes_, {.suites = group.suites}, outcome, false).front().findings);
      for (const auto& program : matrix_.programs) {
        if (!results_[job].contains(program.name)) continue;
        auto& result = results_[job].at(program.name);
        for (const auto& finding : findings) {
          if (!has_cause(result.findings, CauseId::stored(finding.cause)) ||
              (is_error(finding) && result.status == Status::pass))
            add_findings(result, {finding});
        }
      }
    }
  }

  int job_number(std::size_t job) const { return steps_.size() > 1 ? static_cast<int>(job) + 1 : 0; }

  const LaunchContext& context_;
  const Matrix& matrix_;
  std::vector<Step> steps_;
  std::string name_;
  CellRecord& record_;
  Nodes nodes_;
  std::vector<ResultsBySuite> results_;

  std::vector<Rank> ranks_;
  std::set<std::string> local_rank_variables_;
  int attempts_ = 0;
};

/// The findings from set-up and the node survey that would make a launch of `step` fail.
Findings known_obstacles(const Site& site, const Step& step) {
  const bool as_typed = step.launch.as_typed;
  if (!as_typed && !step.launcher().broken.empty()) return {make_finding("launch-failed", step.launcher().broken)};
  Findings findings;
  for (const auto index : step.nodes) {
    const Node& node = step.stack->nodes[index];
    if (node.host.empty())
      return as_typed || !step.stack->trouble.contains(node.name) ? Findings() : step.stack->trouble.at(node.name);
    if (step.launch.uses_gpus()) append(findings, judge_node(node, step.stack->nodes, site.allocation().manages_gpus));
  }
  // Under `check`, only a missing GPU prevents the launch. The launch itself shows other faults, and a variant may fix
  // them.
  if (as_typed && !has_cause(findings, "gpu-missing")) return {};
  return findings;
}

}  // namespace

std::vector<SuiteResult> results_without_launch(const Strings& suites, const std::string& reason,
                                                const Findings& findings) {
  std::vector<SuiteResult> results;
  for (const auto& suite : suites) {
    results.push_back({.suite = suite, .status = reason.empty() ? Status::fail : Status::skip, .reason = reason});
    add_findings(results.back(), findings);
  }
  return results;
}

CellRecord run_cell(const LaunchContext& context, const Matrix& matrix, const std::vector<Step>& steps,
                    const std::string& name) {
  const auto start = Clock::now();
  const Step& first = steps.front();
  CellRecord record{.launch_line = first.secrets().hide_each(first.command.line)};
  if (const auto obstacles = known_obstacles(context.site, first); !obstacles.empty()) {
    record.results = results_without_launch(matrix.suites, "", obstacles);
    return record;
  }

  const JobsRun together(context, matrix, steps, name, record);
  record.ranks = together.ranks();
  std::list<JobsRun> alone;
  std::vector<Launch> launches;
  for (std::size_t job = 0; steps.size() > 1 && job < steps.size(); ++job) {
    alone.emplace_back(context, matrix, std::vector{steps[job]}, fmt::format("{}.job{}-alone", name, job + 1), record);
    launches.push_back(steps[job].launch);
  }
  const auto neighbours = judge_neighbours(launches, record.ranks, first.surveyed_nodes());

  for (const auto& suite : matrix.suites) {
    if (const auto reason = Planner::suite_skip(first.launch, suite)) {
      append(record.results, results_without_launch({suite}, *reason, {}));
    } else if (alone.empty()) {
      record.results.push_back(together.result(0, suite));
    } else {
      std::vector<SuiteResult> singly;
      std::vector<SuiteResult> jointly;
      for (const auto& [job, run] : std::views::enumerate(alone)) {
        jointly.push_back(together.result(job, suite));
        singly.push_back(run.result(0, suite));
      }
      add_findings(record.results.emplace_back(merge_jobs(singly, jointly)), neighbours);
    }
  }
  if (!passed_everything(record)) wait_for_batch_system(context);
  if (passed_everything(record) && !first.launch.as_typed)
    record.script = job_script(context.site.allocation(), steps, record.ranks, together.local_rank_variable());
  record.wall_s = seconds_since(start);
  return record;
}

}  // namespace launchmatrix
