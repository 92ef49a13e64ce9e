// Chooses sbatch's options for a job: its nodes, GPUs and time.
#include <cmath>
#include <set>

#include "launchers/batch/slurm/slurm.hpp"
#include "support/error.hpp"
#include "support/host_list.hpp"
#include "support/units.hpp"

namespace launchmatrix {

namespace {

/// The value of the last --name=value among `options`; empty for a bare --name.
std::optional<std::string> option_value(const Strings& options, const std::string& name) {
  std::optional<std::string> value;
  for (const auto& option : options) {
    if (option == "--" + name || option.starts_with("--" + name + "="))
      value = option.substr(std::min(option.size(), name.size() + 3));
  }
  return value;
}

/// The nodes that must end with a verdict: those of --nodelist or of the resumed run, else a sweep's whole partition.
Strings listed_nodes(const Sweep& sweep, const Strings& given, const std::string& states) {
  if (const auto list = option_value(given, "nodelist")) return hosts_in_option(*list);
  if (!sweep.listed.empty()) return sweep.listed;
  const auto partition = option_value(given, "partition");
  auto nodes = nodes_in_partition(states, partition);
  if (nodes.empty() && partition && !states.empty())
    throw InputError("sinfo shows no node in a partition {}.", *partition);
  if (nodes.empty() || option_value(given, "constraint") || option_value(given, "reservation"))
    throw InputError("cannot tell which nodes to sweep. Give --nodelist or --nodes.");
  return nodes;
}

/// Sets --nodelist in `given` to the listed nodes that are available, since Slurm would wait for ever for the others.
/// Returns all listed nodes.
Strings take_available_nodes(const Sweep& sweep, bool idle_only, Strings& given) {
  const bool lists_nodes = !sweep.listed.empty() || option_value(given, "nodelist") ||
                           (sweep.covers_nodes() && !option_value(given, "nodes"));
  if (idle_only && !lists_nodes)
    throw InputError("--idle chooses among the nodes of --nodelist, or of the partition of a sweep without --nodes.");
  if (!lists_nodes) return {};
  const auto clusters = option_value(given, "clusters");
  const auto states = read_node_states(clusters ? Strings{"--clusters=" + *clusters} : Strings());
  auto listed = listed_nodes(sweep, given, states.value_or(""));
  const auto excluded = hosts_in_option(option_value(given, "exclude").value_or(""));
  std::erase_if(listed, [&](const std::string& name) { return has(excluded, name); });
  if (listed.empty()) return listed;

  const auto lacking = states
                           ? unavailable_in(*states, listed, option_value(given, "reservation").has_value(), idle_only)
                           : UnavailableNodes();
  std::map<std::string, Strings> by_reason;
  for (const auto& [name, reason] : lacking) by_reason[reason].push_back(name);
  for (const auto& [reason, names] : by_reason)
    fmt::print(stderr, "Untested: {} {}.\n", format_host_list(names), reason);
  std::set<std::string> taken(listed.begin(), listed.end());
  std::erase_if(taken, [&](const std::string& name) { return lacking.contains(name); });
  if (sweep.pairs && listed.size() < 2) throw InputError("--pairs needs two nodes or more.");
  if (taken.size() < (sweep.pairs ? 2U : 1U))
    throw std::runtime_error("too few of the nodes are available, so nothing was submitted.");
  // Drop a --nodes that equals the full list's length: Slurm would add other nodes to reach it.
  if (parse_int(option_value(given, "nodes").value_or("")) == std::ssize(listed))
    std::erase_if(given, [](const std::string& option) { return option.starts_with("--nodes="); });
  std::erase_if(given, [](const std::string& option) { return option.starts_with("--nodelist="); });
  given.push_back("--nodelist=" + format_host_list({taken.begin(), taken.end()}));
  return listed;
}

}  // namespace

Strings sized_options(const JobNeeds& needs, const Strings& given, std::string_view partitions) {
  const auto gives = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return option_value(given, name).has_value(); });
  };
  std::set<int> gpu_counts;
  double longest = needs.seconds;
  const auto constraint = option_value(given, "constraint").value_or("");
  for (const auto& line : split(partitions, '\n')) {
    const auto words = split_words(line);
    if (words.size() < 4 || (!gives({"partition", "nodelist"}) && !words[0].ends_with('*'))) continue;
    const bool is_one_feature = !constraint.empty() && constraint.find_first_of("&|,[*") == std::string::npos;
    if (is_one_feature && !has(split(words[3], ','), constraint)) continue;
    if (const int gpus = gpus_in_gres(words[1]); gpus > 0) gpu_counts.insert(gpus);
    longest = std::min(longest, parse_slurm_time(words[2]).value_or(longest));
  }

  const auto stated_time = option_value(given, "time");
  // To sbatch, a time of zero is no limit.
  if (const double limit = stated_time ? parse_slurm_time(*stated_time).value_or(0) : longest;
      limit > 0 && limit < needs.min_seconds) {
    throw InputError(
        "the burn-in needs {}, and {} is {}. Shorten --duration, or give --budget and continue with --resume.",
        format_duration(needs.min_seconds), stated_time ? "--time" : "the partition's limit", format_duration(limit));
  }

  Strings options;
  if (!gives({"nodes", "nodelist"})) options.push_back(fmt::format("--nodes={}", needs.nodes));
  if (!stated_time) options.push_back(fmt::format("--time={}", std::ceil(longest / 60)));
  const bool states_gpus = gives({"gres", "gpus", "gpus-per-node", "gpus-per-task"});
  const bool states_cpus = gives({"cpus-per-task", "cpus-per-gpu", "ntasks", "ntasks-per-node"});
  const auto enough = gpu_counts.lower_bound(needs.gpus_per_node);
  const int gpus = gpu_counts.empty() ? 0 : enough == gpu_counts.end() ? *gpu_counts.rbegin() : *enough;
  // With --gpus-per-task, a node has GPUs only for its tasks.
  const int gpus_per_task = gpus_in_gres("gpu:" + option_value(given, "gpus-per-task").value_or("0"));
  const int tasks = gpus_per_task > 0 ? std::max(gpus / gpus_per_task, 1) : 1;
  // --exclusive=user and --exclusive=mcs keep other users off a node, and do not give its CPUs.
  const bool is_whole = has(Strings{"", "topo"}, option_value(given, "exclusive").value_or("no"));
  if (!states_gpus && !states_cpus && !gives({"exclusive", "oversubscribe"})) {
    options.emplace_back("--exclusive");
  } else if (!states_cpus && (!is_whole || gpus_per_task > 0)) {
    append(options, {fmt::format("--ntasks-per-node={}", tasks),
                     fmt::format("--cpus-per-task={}", (needs.cpus_per_node + tasks - 1) / tasks)});
  }

  // Slurm may spread --gpus unevenly, and then mpirun cannot start its daemons.
  const int nodes =
      gives({"nodelist"}) ? static_cast<int>(hosts_in_option(*option_value(given, "nodelist")).size()) : needs.nodes;
  const int stated_nodes = parse_int(option_value(given, "nodes").value_or(std::to_string(nodes))).value_or(0);
  if (const int total = parse_int(option_value(given, "gpus").value_or("")).value_or(0);
      stated_nodes > 1 && total > 0 && total % stated_nodes == 0 && !gives({"gres", "gpus-per-node", "gpus-per-task"}))
    options.push_back(fmt::format("--gpus-per-node={}", total / stated_nodes));
  if (needs.gpus_per_node > 0 && !states_gpus) {
    if (gpus == 0) {
      throw InputError("sinfo shows no GPU in {}. Name another with --partition, give --gres yourself, or use --host.",
                       gives({"partition", "nodelist"}) ? "the chosen nodes" : "the default partition");
    }
    options.push_back(fmt::format("--gres=gpu:{}", gpus));
  }
  return options;
}

bool Slurm::is_installed() const { return find_program("sbatch", current_environment()).has_value(); }

JobPlan Slurm::plan_job(JobRequest request) const {
  auto& [needs, given, sweep, dry_run, idle_only] = request;
  for (const char* own : {"output", "wrap", "array", "wait"}) {
    if (option_value(given, own))
      throw InputError(
          "sbatch's --{} cannot be passed on: launchmatrix runs one job, and keeps its output in the runs folder.",
          own);
  }
  if (sweep.pairs && option_value(given, "nodes") == "1") throw InputError("--pairs needs two nodes or more.");
  const auto listed = take_available_nodes(sweep, idle_only, given);
  Strings sinfo{"sinfo", "--noheader", "--exact", "--format=%P %G %l %f"};
  if (const auto partition = option_value(given, "partition")) sinfo.push_back("--partition=" + *partition);
  if (const auto nodes = option_value(given, "nodelist")) sinfo.push_back("--nodes=" + *nodes);
  if (const auto clusters = option_value(given, "clusters")) sinfo.push_back("--clusters=" + *clusters);
  const auto partitions = ask_slurm(sinfo);
  if (partitions.status != 0 && !dry_run)
    throw InputError("submit needs Slurm, but sinfo failed: {}", partitions.error);
  if (partitions.status != 0)
    fmt::print(stderr, "sinfo does not answer here, so the job asks for no more GPUs than its cells name.\n");

  auto sbatch = sized_options(needs, given,
                              partitions.status == 0 ? partitions.out
                                                     : fmt::format("any* gpu:{} infinite {}", needs.gpus_per_node,
                                                                   option_value(given, "constraint").value_or("-")));
  // Without this option, Slurm would end the whole job when one node dies.
  if (sweep.covers_nodes() || !listed.empty()) sbatch.emplace_back("--no-kill");
  append(sbatch, given);
  return {sbatch, listed};
}

}  // namespace launchmatrix
