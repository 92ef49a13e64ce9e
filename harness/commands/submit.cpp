#include <set>

#include "harness/baseline.hpp"
#include "harness/batch_job.hpp"
#include "harness/commands/commands.hpp"
#include "harness/job_sizing.hpp"
#include "harness/reading/sbatch_directives.hpp"
#include "harness/sweep/node_states.hpp"
#include "launchers/host_list.hpp"
#include "results/run_folder.hpp"
#include "results/sweep/host_ranges.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

Strings run_arguments(const RunOptions& options, const Strings& listed) {
  const MatrixOptions& matrix = options.matrix;
  Strings words{"run", "--runs=" + fs::absolute(options.runs).string()};
  if (!matrix.file.empty()) words.push_back(fs::absolute(matrix.file).string());
  if (!options.resume.empty()) words.push_back("--resume=" + RunFolder::open(options.resume).path().string());
  if (!options.budget.empty()) words.push_back("--budget=" + options.budget);
  if (!options.baseline.empty()) words.push_back("--baseline=" + Baseline(options.baseline, options.runs).asked());
  if (options.sweep.each_node) words.emplace_back("--each-node");
  if (options.sweep.pairs) words.emplace_back("--pairs");
  if (!options.sweep.duration.empty()) words.push_back("--duration=" + options.sweep.duration);
  if (!listed.empty()) words.push_back("--expect-nodes=" + format_host_list(listed));
  if (options.no_skips) words.emplace_back("--no-skips");
  if (matrix.host) words.emplace_back("--host");
  if (matrix.repeat != 0) words.push_back(fmt::format("--repeat={}", matrix.repeat));
  if (!matrix.site.worker.empty()) words.push_back("--worker=" + matrix.site.worker.string());
  for (const auto& filter : matrix.only) words.push_back("--only=" + filter);
  return words;
}

JobNeeds job_needs(const RunOptions& options, Sweep sweep) {
  const auto needs_for = [&](const LoadedMatrix& loaded) {
    choose_swept_cells(sweep, loaded.cells);
    return needs_of(loaded, sweep);
  };
  const MatrixOptions& matrix = options.matrix;
  auto needs = !options.resume.empty() ? needs_for(load_stored_matrix(RunFolder::open(options.resume), matrix, "srun"))
               : !matrix.file.empty()  ? needs_for(load_matrix_file(matrix, "srun"))
                                       : built_in_needs(matrix, sweep);
  if (!options.budget.empty()) needs.seconds = std::min(needs.seconds, parse_duration(options.budget) + 120);
  return needs;
}

/// The user's options as --name=value, after those of sbatch's variables, which they override.
Strings spelt_out(const Strings& words) {
  std::vector<Unresolved> problems;
  auto parsed = sbatch_options_in(current_environment());
  append(parsed, read_sbatch_directive(words, problems));
  if (!problems.empty()) throw InputError("among the options for sbatch: {}", problems.front().reason);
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

/// The sweep that the job is to run or go on with. One that is resumed lists the nodes that it has had.
Sweep sweep_to_submit(const RunOptions& options) {
  auto asked = sweep_of(options.sweep);
  if (options.resume.empty()) return asked;
  const auto header = RunFolder::open(options.resume).read_header();
  for (const auto& node : header.sweep.covers_nodes() ? header.nodes : Nodes()) asked.listed.push_back(node.name);
  return resumed_sweep(header.sweep, asked);
}

/// The nodes that must end with a verdict: those of --nodelist or of the resumed run, else a sweep's whole partition.
Strings listed_nodes(const Sweep& sweep, const Strings& given, const std::string& states) {
  if (const auto list = option_value(given, "nodelist")) return hosts_in_option(*list);
  if (!sweep.listed.empty() || !sweep.covers_nodes() || option_value(given, "nodes")) return sweep.listed;
  auto nodes = nodes_in_partition(states, option_value(given, "partition"));
  if (const auto partition = option_value(given, "partition"); nodes.empty() && partition && !states.empty())
    throw InputError("sinfo shows no node in a partition {}.", *partition);
  if (nodes.empty() || option_value(given, "constraint") || option_value(given, "reservation"))
    throw InputError("cannot tell which nodes to sweep. Give --nodelist or --nodes.");
  return nodes;
}

/// Asks in `given` for just the listed nodes that a job can have now, since Slurm would wait for the others for good.
/// Gives all that are listed.
Strings take_available_nodes(const Sweep& sweep, Strings& given) {
  if (!sweep.covers_nodes() && sweep.listed.empty() && !option_value(given, "nodelist")) return {};
  const auto clusters = option_value(given, "clusters");
  const auto states = read_node_states(clusters ? Strings{"--clusters=" + *clusters} : Strings());
  auto listed = listed_nodes(sweep, given, states.value_or(""));
  const auto excluded = hosts_in_option(option_value(given, "exclude").value_or(""));
  std::erase_if(listed, [&](const std::string& name) { return has(excluded, name); });
  if (listed.empty()) return listed;

  const auto lacking = states ? unavailable_nodes(*states, listed, option_value(given, "reservation").has_value())
                              : std::map<std::string, std::string>();
  std::map<std::string, Strings> by_reason;
  for (const auto& [name, reason] : lacking) by_reason[reason].push_back(name);
  for (const auto& [reason, names] : by_reason)
    fmt::print(stderr, "Untested: {} {}.\n", format_host_list(names), reason);
  std::set<std::string> taken(listed.begin(), listed.end());
  std::erase_if(taken, [&](const std::string& name) { return lacking.contains(name); });
  if (sweep.pairs && listed.size() < 2) throw InputError("--pairs needs two nodes or more.");
  if (taken.size() < (sweep.pairs ? 2U : 1U))
    throw std::runtime_error("too few of the nodes are available, so nothing was submitted.");
  // A count that fitted the list would now draw in other nodes.
  if (parse_int(option_value(given, "nodes").value_or("")) == std::ssize(listed))
    std::erase_if(given, [](const std::string& option) { return option.starts_with("--nodes="); });
  std::erase_if(given, [](const std::string& option) { return option.starts_with("--nodelist="); });
  given.push_back("--nodelist=" + format_host_list({taken.begin(), taken.end()}));
  return listed;
}

}  // namespace

int submit_command(const SubmitOptions& options) {
  const auto sweep = sweep_to_submit(options.run);
  const auto needs = job_needs(options.run, sweep);
  auto given = spelt_out(options.sbatch);
  if (sweep.pairs && option_value(given, "nodes") == "1") throw InputError("--pairs needs two nodes or more.");
  const auto listed = take_available_nodes(sweep, given);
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
  // Or Slurm would end the whole job when one node dies.
  if (sweep.covers_nodes() || !listed.empty()) sbatch.emplace_back("--no-kill");
  append(sbatch, given);
  BatchJob job(options.run.runs, sbatch, run_arguments(options.run, listed));
  if (options.dry_run) {
    fmt::print("{}", job.describe());
    return 0;
  }
  job.submit();
  return options.wait ? job.wait() : 0;
}

}  // namespace launchmatrix
