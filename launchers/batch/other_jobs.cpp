// Reads the hosts, slots and time left of a job of Flux, PBS, LSF or Grid Engine.
#include <ranges>

#include "launchers/batch/allocation.hpp"
#include "support/error.hpp"
#include "support/host_list.hpp"
#include "support/index_set.hpp"
#include "support/process.hpp"

namespace launchmatrix {

namespace {

constexpr double query_timeout_s = 20;

/// Empty if the scheduler does not answer. The run then has no time limit, and takes its nodes to be whole.
std::string answer_of(const Strings& argv, const Environment& environment) {
  const auto answer = capture(argv, environment, "", query_timeout_s);
  return answer.status == 0 ? std::string(trim(answer.out)) : "";
}

/// "12:30:15", or without the seconds.
std::optional<double> seconds_in_clock(std::string_view text) {
  double seconds = 0;
  for (double unit = 3600; const auto& part : split(text, ':')) {
    if (!parse_int(part)) return std::nullopt;
    seconds += *parse_int(part) * std::exchange(unit, unit / 60);
  }
  return text.empty() ? std::nullopt : std::optional(seconds);
}

/// `slots` are by the short name of each host.
Nodes nodes_in_file(const fs::path& file, const std::map<std::string, int>& slots) {
  auto nodes = list_of<Nodes>(hosts_in_file(read_text_file(file)), [&](const std::string& host) {
    const auto found = slots.find(host.substr(0, host.find('.')));
    return Node{.name = host, .cores = found == slots.end() ? 0 : found->second};
  });
  if (nodes.empty()) throw InputError("the host file {} names no host.", file.string());
  return nodes;
}

/// A line has a host and its slots, or else stands for one slot.
std::map<std::string, int> slots_in_file(const fs::path& file) {
  std::map<std::string, int> slots;
  for (const auto& line : split(read_text_file(file), '\n')) {
    if (const auto words = split_words(line); !words.empty())
      slots[words[0].substr(0, words[0].find('.'))] += words.size() > 1 ? parse_int(words[1]).value_or(1) : 1;
  }
  return slots;
}

/// The node file has a line for each MPI rank and not for each core, so the cores come from qstat.
Allocation pbs_job(const Environment& environment, const fs::path& node_file) {
  Allocation job{.job_id = lookup(environment, "PBS_JOBID").value_or("")};
  Environment fields;
  // qstat continues a long value on a line that begins with a tab.
  const auto record =
      job.job_id.empty() ? "" : replace_all(answer_of({"qstat", "-f", job.job_id}, environment), "\n\t", "");
  for (const auto& line : split(record, '\n')) add_assignment(fields, replace_all(line, " = ", "="));
  // OpenPBS writes n1/0*8+n2/0*8, and Torque n1/0-7+n2/0-7.
  std::map<std::string, int> slots;
  for (const auto& chunk : split(fields["exec_host"], '+')) {
    const auto cores = chunk.substr(chunk.find('/') + 1);
    slots[chunk.substr(0, chunk.find_first_of("./"))] += has(cores, '*')
                                                             ? parse_int(cores.substr(cores.find('*') + 1)).value_or(0)
                                                             : static_cast<int>(parse_indices(cores).size());
  }
  // With a whole node, a job that states no ncpus is still listed with one.
  const bool is_whole = fields["Resource_List.place"].contains("excl");
  job.nodes = nodes_in_file(node_file, is_whole ? std::map<std::string, int>() : slots);
  job.partition = fields["queue"];
  if (const auto limit = seconds_in_clock(fields["Resource_List.walltime"]))
    job.seconds_left = *limit - seconds_in_clock(fields["resources_used.walltime"]).value_or(0);
  return job;
}

Allocation lsf_job(const Environment& environment, const fs::path& host_file) {
  Allocation job{.job_id = lookup(environment, "LSB_JOBID").value_or(""),
                 .partition = lookup(environment, "LSB_QUEUE").value_or("")};
  job.nodes = nodes_in_file(host_file, slots_in_file(host_file));
  // Where jsrun is used, the first host is the launch node, which runs the script and no rank. The others are whole.
  if (job.nodes.size() > 1 && job.nodes[0].cores == 1 && job.nodes[1].cores > 1 && find_program("jsrun", environment)) {
    job.nodes.erase(job.nodes.begin());
    job.usual_launcher = "jsrun";
  }
  if (job.usual_launcher == "jsrun" || lookup(environment, "LSB_EXCLUSIVE") == "Y") {
    for (auto& node : job.nodes) node.cores = 0;
  }
  const auto left =
      split_words(answer_of({"bjobs", "-noheader", "-o", "time_left", job.job_id}, environment));  // "1:59 L"
  if (!left.empty()) job.seconds_left = seconds_in_clock(left.front());
  return job;
}

Allocation flux_instance(const Environment& environment) {
  const auto hosts = answer_of({"flux", "hostlist", "instance"}, environment);
  if (hosts.empty())
    throw InputError("FLUX_URI is set, but `flux hostlist instance` does not answer. Unset it to run on this machine.");
  Allocation instance{.job_id = answer_of({"flux", "getattr", "jobid"}, environment), .usual_launcher = "flux"};
  instance.nodes = list_of<Nodes>(hosts_in_file(hosts), [](const std::string& host) { return Node{host}; });
  instance.brokers = expand_host_list(hosts);
  if (instance.job_id.empty()) instance.job_id = "flux";  // only an instance inside another has a job id
  // Without a limit, the answer does not fit an int.
  instance.seconds_left = parse_int(answer_of({"flux", "job", "timeleft"}, environment));
  return instance;
}

}  // namespace

Allocation find_other_job(const Environment& environment) {
  if (environment.contains("FLUX_URI")) return flux_instance(environment);
  if (const auto file = lookup(environment, "PBS_NODEFILE")) return pbs_job(environment, *file);
  if (const auto file = lookup(environment, "LSB_DJOB_HOSTFILE")) return lsf_job(environment, *file);
  if (const auto file = lookup(environment, "PE_HOSTFILE"))
    return {.job_id = lookup(environment, "JOB_ID").value_or(""), .nodes = nodes_in_file(*file, slots_in_file(*file))};
  return {.job_id = lookup(environment, "PBS_JOBID").value_or(lookup(environment, "LSB_JOBID").value_or(""))};
}

}  // namespace launchmatrix
