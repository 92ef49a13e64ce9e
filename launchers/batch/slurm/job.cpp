// Reads a running Slurm job from its variables, scontrol and sinfo.
#include <ranges>
#include <set>

#include "launchers/batch/slurm/slurm.hpp"
#include "support/error.hpp"
#include "support/host_list.hpp"
#include "support/index_set.hpp"
#include "support/interrupt.hpp"

namespace launchmatrix {

namespace {

/// The value of the first KEY=value word.
std::string slurm_field(std::string_view text, const std::string& key) {
  for (const auto& word : split_words(text)) {
    if (word.starts_with(key + "=")) return word.substr(key.size() + 1);
  }
  return "";
}

/// The count that `text` starts with, or zero. The cap `most` keeps sums and products of counts from overflowing.
int leading_count(std::string_view text, int most = 40'000) {
  return std::min(parse_int(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0), most);
}

/// "8(x2),4" as 8, 8, 4.
std::vector<int> expand_slurm_counts(std::string_view text) {
  std::vector<int> counts;
  for (const auto& item : split(text, ',')) {
    const auto times = item.find("(x");
    counts.insert(counts.end(), times == std::string::npos ? 1 : leading_count(item.substr(times + 2), 1'000'000),
                  leading_count(item));
  }
  return counts;
}

/// A node is not shared if the job has all CPUs but those that Slurm keeps for the system. `node_records` is the output
/// of `scontrol -o show node`.
void discount_specialised_cores(Nodes& nodes, std::string_view node_records) {
  std::map<std::string, int> usable_cpus;
  for (const auto& record : split(node_records, '\n')) {
    // CPUEfctv is new in Slurm 22.05.
    const auto number = [&](const char* field) { return leading_count(slurm_field(record, field)); };
    const int specialised = std::max(number("CoreSpecCount") * number("ThreadsPerCore"),
                                     static_cast<int>(parse_indices(slurm_field(record, "CPUSpecList")).size()));
    usable_cpus[slurm_field(record, "NodeName")] =
        number("CPUEfctv") > 0 ? number("CPUEfctv") : number("CPUTot") - specialised;
  }
  for (auto& node : nodes) {
    if (usable_cpus.contains(node.name) && node.cpus >= usable_cpus.at(node.name)) node.shared = false;
  }
}

/// A whole node, from a line of `node_format`. Nothing for another line.
std::optional<Node> whole_node(const std::string& line) {
  const auto words = split_words(line);
  if (words.size() < 5) return std::nullopt;
  const int cpus = leading_count(words[1]);
  return Node{.name = words[0],
              .cpus = cpus,
              .cores = std::clamp(leading_count(words[2]) * leading_count(words[3]), 1, std::max(cpus, 1)),
              .gpu_count = gpus_in_gres(words[4])};
}

constexpr const char* node_format = "--format=%N %c %X %Y %G";

/// Slurm 26.05 has a field for it. Before, a job with whole nodes showed OverSubscribe=NO, and any other OK.
bool holds_whole_nodes(std::string_view job) {
  const auto exclusive = slurm_field(job, "Exclusive");
  return exclusive.empty() ? slurm_field(job, "OverSubscribe") == "NO" : exclusive == "NODE" || exclusive == "TOPO";
}

}  // namespace

Captured ask_slurm(const Strings& argv, Environment environment) {
  std::erase_if(environment, [](const auto& entry) {
    return entry.first.starts_with("SINFO_") || entry.first.starts_with("SQUEUE_") ||
           entry.first.starts_with("SCONTROL_");
  });
  return capture(argv, environment);
}

int gpus_in_gres(std::string_view gres) {
  std::string plain;
  bool in_note = false;
  for (const char letter : gres) {
    in_note = in_note || letter == '(';
    if (!in_note) plain += letter == '=' || letter == '/' ? ':' : letter;
    in_note = in_note && letter != ')';
  }
  int gpus = 0;
  for (const auto& item : split(replace_all(plain, "gres:", ""), ',')) {
    const auto parts = split(item, ':');
    if (!parts.empty() && parts.front() == "gpu") gpus += parse_int(parts.back()) ? leading_count(parts.back()) : 1;
  }
  return gpus;
}

std::optional<double> parse_slurm_time(std::string_view time) {
  const auto dash = time.find('-');
  const bool has_days = dash != std::string_view::npos;
  const auto parts = split(has_days ? time.substr(dash + 1) : time, ':');
  double seconds = has_days ? parse_int(time.substr(0, dash)).value_or(0) * 86400.0 : 0;
  double unit = has_days || parts.size() == 3 ? 3600 : 60;
  for (const auto& part : parts) {
    const auto number = parse_int(part);
    if (!number) return std::nullopt;
    seconds += *number * std::exchange(unit, unit / 60);
  }
  return parts.empty() ? std::nullopt : std::optional(seconds);
}

Allocation parse_slurm_job(const Environment& environment, std::string_view job, std::string_view node_table) {
  Allocation allocation{.kind = Allocation::Kind::slurm,
                        .job_id = lookup(environment, "SLURM_JOB_ID").value_or(""),
                        .step_launcher = "srun",
                        .grants_cpus = true};
  allocation.gpus_per_task_cap = gpus_in_gres(slurm_field(job, "TresPerTask"));
  allocation.partition = slurm_field(job, "Partition");
  // Each run of a scrontab entry looks like a requeue of the same job.
  allocation.requeued =
      parse_int(lookup(environment, "SLURM_RESTART_COUNT").value_or("0")) >= 1 && slurm_field(job, "CronJob") != "Yes";
  // The interactive and extern steps, which hold nothing, have numbers beyond an int.
  allocation.inside_step = parse_int(lookup(environment, "SLURM_STEP_ID").value_or("")).value_or(-1) >= 0;
  if (const auto limit = parse_slurm_time(slurm_field(job, "TimeLimit"))) {
    allocation.seconds_left = *limit - parse_slurm_time(slurm_field(job, "RunTime")).value_or(0);
  }

  std::map<std::string, int> gpus;
  bool has_slices = false;
  for (const auto& line : split(job, '\n')) {
    if (!line.starts_with("Nodes=")) continue;
    const auto gres = slurm_field(line, "GRES");
    for (const auto& name : expand_host_list(slurm_field(line, "Nodes"))) gpus[name] = gpus_in_gres(gres);
    has_slices = has_slices || (gpus_in_gres(gres) == 0 && (gres.contains("shard") || gres.contains("mps")));
  }
  std::map<std::string, Node> whole;
  for (const auto& line : split(node_table, '\n')) {
    const auto node = whole_node(line);
    if (!node) continue;
    whole[node->name] = *node;
    // A job with shards of GPUs cannot ask for whole ones. Its steps inherit the shards.
    allocation.manages_gpus = allocation.manages_gpus || (node->gpu_count > 0 && !has_slices);
  }
  if (!slurm_field(job, "HetJobId").empty())
    throw InputError(
        "job {} is heterogeneous. Run launchmatrix in an ordinary job, which may have nodes of several kinds.",
        allocation.job_id);
  const auto names = expand_host_list(slurm_field(job, "NodeList"));
  const auto cpus = expand_slurm_counts(lookup(environment, "SLURM_JOB_CPUS_PER_NODE").value_or(""));
  if (slurm_field(job, "JobState") != "RUNNING" || names.empty() || cpus.size() != names.size()) {
    throw InputError(
        "SLURM_JOB_ID is {}, but that job is not running with the nodes that its variables state. "
        "Start a new job, or unset the SLURM_ variables to run on this machine.",
        allocation.job_id);
  }
  // With --hint=nomultithread or --threads-per-core, the job's CPUs count only the threads that it may use.
  const auto geometry = slurm_field(job, "ReqB:S:C:T");
  const int asked_threads = leading_count(geometry.substr(geometry.rfind(':') + 1));
  for (const auto& [name, count] : std::views::zip(names, cpus)) {
    const Node& node = whole.try_emplace(name, Node{.cpus = count, .cores = std::max(count, 1)}).first->second;
    const int threads =
        std::clamp(asked_threads > 0 ? asked_threads : node.cpus, 1, std::max(node.cpus / node.cores, 1));
    const int cores = std::clamp(count / threads, 1, node.cores);
    allocation.nodes.push_back({.name = name,
                                .cpus = std::min(count, cores * threads),
                                .cores = cores,
                                .gpu_count = gpus[name],
                                .shared = has_slices || (cores < node.cores && !holds_whole_nodes(job))});
  }
  return allocation;
}

Allocation find_slurm_job(const Environment& environment, const std::string& id) {
  const auto ask = [&](const Strings& argv) {
    auto answer = ask_slurm(argv, environment);
    // A controller that does not answer is no fault of the input.
    if (answer.status != 0 && (answer.error.contains("timed out") || answer.error.contains("Unable to contact")))
      throw Interrupted("Slurm's controller does not answer (controller-unreachable)");
    if (answer.status != 0)
      throw InputError("SLURM_JOB_ID is {}, but `{}` failed: {}", id, shell_join(argv), answer.error);
    return std::move(answer.out);
  };
  const auto job = ask({"scontrol", "-d", "show", "job", id});
  const auto nodes = slurm_field(job, "NodeList");
  auto allocation = parse_slurm_job(environment, job, ask({"sinfo", "-a", "-h", "-N", "-n", nodes, node_format}));
  if (std::ranges::any_of(allocation.nodes, &Node::shared))
    discount_specialised_cores(allocation.nodes, ask({"scontrol", "-o", "show", "node", nodes}));
  for (const auto& line : split(ask_slurm({"scontrol", "show", "config"}, environment).out, '\n')) {
    if (line.starts_with("MaxStepCount ")) allocation.step_limit = parse_int(split_words(line).back());
  }
  return allocation;
}

Allocation Slurm::describe_partition(const std::string& name) const {
  const auto table = ask_slurm({"sinfo", "-h", "-N", "--partition=" + name, node_format});
  if (table.status != 0) throw InputError("--partition needs Slurm, but sinfo failed: {}", table.error);
  Allocation partition{
      .kind = Allocation::Kind::slurm, .partition = name, .step_launcher = "srun", .grants_cpus = true};
  std::set<std::string> seen;  // a node may be in several of the partitions
  for (const auto& line : split(table.out, '\n')) {
    if (const auto node = whole_node(line); node && seen.insert(node->name).second) partition.nodes.push_back(*node);
  }
  if (partition.nodes.empty()) throw InputError("sinfo shows no node in a partition {}.", name);
  partition.manages_gpus = std::ranges::any_of(partition.nodes, &Node::gpu_count);
  return partition;
}

BatchSystem::JobState Slurm::state_of(const Allocation& job) const {
  const auto answer = ask_slurm({"scontrol", "show", "job", job.job_id});
  if (answer.status == 0) return answer.out.contains("JobState=RUNNING") ? JobState::running : JobState::ended;
  return answer.error.contains("Invalid job id") ? JobState::ended : JobState::unknown;
}

std::string Slurm::script_directives(const JobNeeds& needs, int tasks_per_node) const {
  return fmt::format("#SBATCH --nodes={} --ntasks-per-node={} --cpus-per-task={}\n", needs.nodes, tasks_per_node,
                     std::max(needs.cpus_per_node / tasks_per_node, 1)) +
         (needs.gpus_per_node > 0 ? fmt::format("#SBATCH --gres=gpu:{}\n", needs.gpus_per_node) : "");
}

}  // namespace launchmatrix
