
#include "harness/check/job_script/job_header.hpp"
#include "harness/commands/commands.hpp"
#include "harness/plan/estimate.hpp"
#include "harness/run/baseline.hpp"
#include "results/store/run_folder.hpp"
#include "support/error.hpp"
#include "support/host_list.hpp"

namespace launchmatrix {
namespace {

/// The arguments of `run` inside the job. Options that name a file or a run are resolved at submission.
Strings run_arguments(const SubmitOptions& submit, const Strings& listed) {
  const RunOptions& options = submit.run;
  Strings words{"run", "--runs=" + fs::absolute(options.runs).string()};
  if (!options.matrix.file.empty())
    append(words, {fs::absolute(options.matrix.file).string(), "--matrix-text-on-input"});
  if (!options.resume.empty()) words.push_back("--resume=" + RunFolder::open(options.resume).path().string());
  if (!options.baseline.empty()) words.push_back("--baseline=" + Baseline(options.baseline, options.runs).asked());
  if (!listed.empty()) words.push_back("--expect-nodes=" + format_host_list(listed));
  append(words, submit.typed.without({"--runs", "--resume", "--baseline"}));
  return words;
}

JobNeeds job_needs(const RunOptions& options, Sweep sweep) {
  const auto needs_for = [&](const LoadedMatrix& loaded) {
    choose_swept_cells(sweep, loaded.cells);
    if (const auto doomed = unmeasurable_limits(loaded.matrix, loaded.cells); !doomed.empty())
      throw InputError("{} The job could not pass, so it was not submitted.", doomed.front());
    return needs_of(loaded, sweep);
  };
  const MatrixOptions& matrix = options.matrix;
  const auto launcher = submission_system().launcher();
  auto needs = !options.resume.empty()
                   ? needs_for(load_stored_matrix(RunFolder::open(options.resume), matrix, launcher))
               : !matrix.file.empty() ? needs_for(load_matrix_file(matrix, launcher))
                                      : built_in_needs(matrix, sweep);
  constexpr double margin_s = 120;  // added to the job's time limit, so that the budget ends first
  if (!options.budget.empty()) needs.seconds = std::min(needs.seconds, parse_duration(options.budget) + margin_s);
  if (options.budget.empty()) needs.min_seconds = sweep.duration_s - sweep.burned_s;
  return needs;
}

/// The sbatch options as --name=value: first those from sbatch's environment variables, then the user's, which override
/// them.
Strings spelt_out(const Strings& words) {
  std::vector<Unresolved> problems;
  auto parsed = sbatch_options_in(current_environment());
  append(parsed, read_sbatch_directive(words, problems));
  if (!problems.empty()) throw InputError("among the options for sbatch: {}", problems.front().reason);
  Strings options;
  std::ranges::transform(parsed, std::back_inserter(options), long_form);
  return options;
}

/// The sweep that the job will run. A resumed sweep also lists the nodes of its earlier jobs.
Sweep sweep_to_submit(const RunOptions& options) {
  auto asked = sweep_of(options.sweep);
  if (options.resume.empty()) return asked;
  const auto header = RunFolder::open(options.resume).read_header();
  for (const auto& node : header.sweep.covers_nodes() ? header.nodes : Nodes()) asked.listed.push_back(node.name);
  return resumed_sweep(header.sweep, asked);
}

}  // namespace

int submit_command(const SubmitOptions& options) {
  const auto sweep = sweep_to_submit(options.run);
  const auto& system = submission_system();
  const auto plan =
      system.plan_job({job_needs(options.run, sweep), spelt_out(options.sbatch), sweep, options.dry_run, options.idle});
  const auto job = system.make_job(options.run.runs, plan.options, run_arguments(options, plan.listed_nodes),
                                   options.run.matrix.text);
  if (options.dry_run) {
    fmt::print("{}", job->describe());
    return 0;
  }
  job->submit();
  return options.wait ? job->wait() : 0;
}

}  // namespace launchmatrix
