// Reads a running Slurm job from its variables, scontrol and sinfo.
#include "launchers/batch/slurm/slurm.hpp"
#include "support/error.hpp"
#include "support/host_list.hpp"
#include "support/index_set.hpp"
#include "support/process.hpp"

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

}  // namespace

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
  for (const auto& line : split(job, '\n')) {
    if (!line.starts_with("Nodes=")) continue;
    for (const auto& name : expand_host_list(slurm_field(line, "Nodes")))
      gpus[name] = gpus_in_gres(slurm_field(line, "GRES"));
  }
  std::map<std::string, int> cpus_per_core;
  std::map<std::string, int> all_cpus;
  for (const auto& line : split(node_table, '\n')) {
    const auto words = split_words(line);
    if (words.size() < 5) continue;
    all_cpus[words[0]] = leading_count(words[1]);
    cpus_per_core[words[0]] = all_cpus[words[0]] / std::max(leading_count(words[2]) * leading_count(words[3]), 1);
    allocation.manages_gpus = allocation.manages_gpus || gpus_in_gres(words[4]) > 0;
  }

  const auto names = expand_host_list(slurm_field(job, "NodeList"));
  const auto cpus = expand_slurm_counts(lookup(environment, "SLURM_JOB_CPUS_PER_NODE").value_or(""));
  if (slurm_field(job, "JobState") != "RUNNING" || names.empty() || cpus.size() != names.size()) {
    throw InputError(
        "SLURM_JOB_ID is {}, but that job is not running with the nodes that its variables state. "
        "Start a new job, or unset the SLURM_ variables to run on this machine.",
        allocation.job_id);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    allocation.nodes.push_back({.name = names[i],
                                .cpus = cpus[i],
                                .cores = std::max(cpus[i] / std::max(cpus_per_core[names[i]], 1), 1),
                                .gpu_count = gpus[names[i]],
                                .shared = cpus[i] < all_cpus[names[i]] && slurm_field(job, "OverSubscribe") != "NO"});
  }
  return allocation;
}

Allocation find_slurm_job(const Environment& environment, const std::string& id) {
  const auto ask = [&](const Strings& argv) {
    auto answer = capture(argv, environment);
    if (answer.status != 0)
      throw InputError("SLURM_JOB_ID is {}, but `{}` failed: {}", id, shell_join(argv), answer.error);
    return std::move(answer.out);
  };
  const auto job = ask({"scontrol", "-d", "show", "job", id});
  const auto nodes = slurm_field(job, "NodeList");
  auto allocation =
      parse_slurm_job(environment, job, ask({"sinfo", "-a", "-h", "-N", "-n", nodes, "-o", "%N %c %X %Y %G"}));
  if (std::ranges::any_of(allocation.nodes, &Node::shared))
    discount_specialised_cores(allocation.nodes, ask({"scontrol", "-o", "show", "node", nodes}));
  return allocation;
}

bool Slurm::has_ended(const Allocation& job) const {
  const auto answer = capture({"scontrol", "show", "job", job.job_id}, current_environment());
  return answer.status == 0 ? !answer.out.contains("JobState=RUNNING") : answer.error.contains("Invalid job id");
}

std::string Slurm::script_directives(const JobNeeds& needs, int tasks_per_node) const {
  return fmt::format("#SBATCH --nodes={} --ntasks-per-node={} --cpus-per-task={}\n", needs.nodes, tasks_per_node,
                     std::max(needs.cpus_per_node / tasks_per_node, 1)) +
         (needs.gpus_per_node > 0 ? fmt::format("#SBATCH --gres=gpu:{}\n", needs.gpus_per_node) : "");
}

}  // namespace launchmatrix
