#include "harness/baseline.hpp"
#include "harness/batch_job.hpp"
#include "harness/commands/commands.hpp"
#include "harness/job_sizing.hpp"
#include "harness/reading/sbatch_directives.hpp"
#include "results/run_folder.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

Strings run_arguments(const RunOptions& options) {
  const MatrixOptions& matrix = options.matrix;
  Strings words{"run", "--runs=" + fs::absolute(options.runs).string()};
  if (!matrix.file.empty()) words.push_back(fs::absolute(matrix.file).string());
  if (!options.resume.empty()) words.push_back("--resume=" + RunFolder::open(options.resume).path().string());
  if (!options.budget.empty()) words.push_back("--budget=" + options.budget);
  if (!options.baseline.empty()) words.push_back("--baseline=" + Baseline(options.baseline, options.runs).asked());
  if (options.no_skips) words.emplace_back("--no-skips");
  if (matrix.host) words.emplace_back("--host");
  if (matrix.repeat != 0) words.push_back(fmt::format("--repeat={}", matrix.repeat));
  if (!matrix.site.worker.empty()) words.push_back("--worker=" + matrix.site.worker.string());
  for (const auto& filter : matrix.only) words.push_back("--only=" + filter);
  return words;
}

JobNeeds job_needs(const RunOptions& options) {
  auto matrix = options.matrix;
  JobNeeds needs{.gpus_per_node = matrix.host ? 0 : 1};
  if (!options.resume.empty()) {
    const auto folder = RunFolder::open(options.resume);
    needs = needs_of(load_stored_matrix(folder, matrix, "srun"));
  } else if (!matrix.file.empty()) {
    needs = needs_of(load_matrix_file(matrix, "srun"));
  }
  if (!options.budget.empty()) needs.seconds = std::min(needs.seconds, parse_duration(options.budget) + 120);
  return needs;
}

/// The user's options as --name=value, after those of sbatch's variables, which they override.
Strings spelt_out(const Strings& words) {
  Strings problems;
  auto parsed = sbatch_options_in(current_environment());
  append(parsed, read_sbatch_directive(words, problems));
  if (!problems.empty()) throw InputError("among the options for sbatch: {}", problems.front());
  Strings options;
  std::ranges::transform(parsed, std::back_inserter(options), long_form);
  for (const char* own : {"output", "wrap", "array", "wait"}) {
    if (option_value(options, own))
      throw InputError(
          "sbatch's --{} cannot be passed on: launchmatrix runs one job, and keeps its output in the runs folder.",
          own);
  }
  return options;
}

}  // namespace

int submit_command(const SubmitOptions& options) {
  const auto needs = job_needs(options.run);
  const auto given = spelt_out(options.sbatch);
  Strings sinfo{"sinfo", "--noheader", "--exact", std::string("--format=") + partition_format};
  if (const auto partition = option_value(given, "partition")) sinfo.push_back("--partition=" + *partition);
  if (const auto nodes = option_value(given, "nodelist")) sinfo.push_back("--nodes=" + *nodes);
  if (const auto clusters = option_value(given, "clusters")) sinfo.push_back("--clusters=" + *clusters);
  const auto partitions = capture(sinfo, current_environment());
  if (partitions.status != 0 && !options.dry_run)
    throw InputError("submit needs Slurm, but sinfo failed: {}", partitions.error);
  if (partitions.status != 0)
    fmt::print(stderr, "sinfo does not answer here, so the job asks for no more GPUs than its cells name.\n");

  auto sbatch = sized_options(needs, given,
                              partitions.status == 0 ? partitions.out
                                                     : fmt::format("any* gpu:{} infinite {}", needs.gpus_per_node,
                                                                   option_value(given, "constraint").value_or("-")));
  append(sbatch, given);
  BatchJob job(options.run.runs, sbatch, run_arguments(options.run));
  if (options.dry_run) {
    fmt::print("{}", job.describe());
    return 0;
  }
  job.submit();
  return options.wait ? job.wait() : 0;
}

}  // namespace launchmatrix
