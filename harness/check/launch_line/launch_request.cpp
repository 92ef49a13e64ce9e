#include "harness/check/launch_line/launch_request.hpp"

#include <map>

#include "harness/check/shell/names.hpp"
#include "harness/check/shell/unknown_text.hpp"

namespace launchmatrix {
namespace {

constexpr int largest_count = 100'000'000;

int add_counts(int first, int second) {
  return first < 0 || second < 0 || first + second > largest_count ? unknown_count : first + second;
}

std::string without_verbosity(std::string_view binding) {
  auto pieces = split(to_lower(binding), ',');
  std::erase_if(pieces, [](const auto& piece) { return is_among(piece, "verbose v quiet q"); });
  return join(pieces, ",");
}

std::string cpu_bind_name(std::string_view binding) {
  auto name = without_verbosity(binding);
  if (is_among(name, "none no off")) return "none";
  if (is_among(name, "core cores")) return "cores";
  return is_among(name, "socket sockets package") ? "sockets" : name;
}

/// The total of `resource` in a list such as "gpu:a100:2,nic:1" or "cpu=4,gres/gpu=1", if it is named.
std::optional<int> resource_count(std::string_view list, std::string_view resource) {
  if (!is_known(list)) return unknown_count;
  std::optional<int> total;
  for (const auto& entry : split(list, ',')) {
    const auto fields = split(replace_all(replace_all(replace_all(entry, "gres/", ""), "gres:", ""), "=", ":"), ':');
    if (fields.empty() || fields[0] != resource) continue;
    total = add_counts(total.value_or(0), parse_int(fields.back()) ? read_count(fields.back()) : 1);
  }
  return total;
}

/// "2", or "a100:2,v100:1".
int typed_gpu_count(const std::string& list) {
  return *resource_count("gpu:" + replace_all(list, ",", ",gpu:"), "gpu");
}

/// Slurm splits --export at every comma, but a user who writes CUDA_VISIBLE_DEVICES=0,1 means one value.
void add_exported_variables(Strings& variables, std::string_view list) {
  bool in_value = false;
  for (const auto& piece : split(list, ',')) {
    if (is_assignment(piece) || is_variable_name(piece)) {
      if (!is_among(to_lower(piece), "all none nil")) variables.push_back(piece);
      in_value = is_assignment(piece);
    } else if (in_value) {
      variables.back() += "," + piece;
    }
  }
}

/// The layout of "a:2,b:2", "a,a,b,b" or "a,b". Empty for a host range or a file name.
RankLayout host_list_layout(std::string_view list) {
  if (!is_known(list) || list.contains("[") || list.contains("/")) return {};
  std::map<std::string, int> slots;
  int total = 0;
  for (const auto& entry : split(list, ',')) {
    const auto colon = entry.find(':');
    const int count = colon == std::string::npos ? 1 : read_count(entry.substr(colon + 1));
    auto& host = slots[entry.substr(0, colon)];
    host = add_counts(host, count);
    total = add_counts(total, count);
  }
  const int nodes = static_cast<int>(slots.size());
  if (total <= nodes) return {nodes, 0, 0};
  const bool even = std::ranges::all_of(slots, [&](const auto& host) { return host.second == slots.begin()->second; });
  return {nodes, total, even ? total / nodes : unknown_count};
}

void apply_srun_gpu_option(LaunchRequest& request, const std::string& name, const std::string& value) {
  const auto state = [&](int& field, std::optional<int> count) {
    if (!count) return;
    field = *count;
    request.states_gpus = true;
  };
  if (name == "gpus") state(request.gpus, typed_gpu_count(value));
  if (name == "gpus-per-node") state(request.gpus_per_node, typed_gpu_count(value));
  if (name == "gpus-per-task") state(request.gpus_per_task, typed_gpu_count(value));
  if (name == "gpus-per-socket") state(request.gpus_per_node, unknown_count);
  if (name == "gres") state(request.gpus_per_node, to_lower(value) == "none" ? 0 : resource_count(value, "gpu"));
  if (name == "tres-per-task") state(request.gpus_per_task, resource_count(value, "gpu"));
  if (name == "ntasks-per-gpu") request.tasks_per_gpu = read_count(value);
  if (name == "gres-flags") request.shares_gpus = value.contains("allow-task-sharing");
  if (name == "gpu-bind") request.gpu_bind = without_verbosity(value);
  if (name != "tres-bind") return;
  for (const auto& entry : split(value, '+')) {
    if (const auto at = entry.find("gpu:"); at == 0 || entry.starts_with("gres/gpu:")) {
      request.gpu_bind = without_verbosity(entry.substr(at + 4));
    }
  }
}

void apply_srun_option(LaunchRequest& request, const std::string& name, const std::string& value) {
  if (name == "nodes") {
    const auto range = split(value, '-');
    request.layout.nodes = read_count(range.size() == 2 && range[0] == range[1] ? range[0] : value);
  }
  if (name == "ntasks") request.layout.tasks = read_count(value);
  if (name == "ntasks-per-node") request.layout.tasks_per_node = read_count(value);
  if (name == "cpus-per-task") request.cpus_per_task = read_count(value);
  if (name == "tres-per-task") request.cpus_per_task = resource_count(value, "cpu").value_or(request.cpus_per_task);
  if (name == "nodelist") request.hosts = {host_list_layout(value).nodes, 0, 0};
  if (is_among(name, "nodefile exclude relative") && !request.hosts) request.hosts = RankLayout{};
  if (name == "cpu-bind") request.cpu_bind = cpu_bind_name(value);
  if (name == "mpi") request.pmi = value;
  if (name == "export") add_exported_variables(request.variables, value);
  apply_srun_gpu_option(request, name, value);
}

/// Open MPI's "ppr:2:node:PE=8".
void apply_mapping(LaunchRequest& request, const std::string& mapping) {
  const auto fields = split(replace_all(to_lower(mapping), ",", ":"), ':');
  if (fields.size() >= 3 && fields[0] == "ppr") {
    request.layout.tasks_per_node = fields[2] == "node" ? read_count(fields[1]) : unknown_count;
  }
  for (const auto& field : fields) {
    if (field.starts_with("pe=")) request.cpus_per_task = read_count(field.substr(3));
  }
}

void apply_mpirun_option(LaunchRequest& request, const std::string& name, const std::string& value) {
  if (name == "np") request.layout.tasks = read_count(value);
  if (name == "ppn" || name == "npernode") request.layout.tasks_per_node = read_count(value);
  if (name == "pernode") request.layout.tasks_per_node = 1;
  if (name == "npersocket" || name == "rankfile") request.layout.tasks_per_node = unknown_count;
  if (name == "map-by" || name == "ppr") apply_mapping(request, name == "ppr" ? "ppr:" + value : value);
  if (is_among(name, "depth d cpus-per-proc") && !value.empty()) request.cpus_per_task = read_count(value);
  if (name == "host") request.hosts = host_list_layout(value);
  if (name == "hostfile") request.hosts = RankLayout{};
  if (is_among(name, "bind-to binding cpu-bind")) request.cpu_bind = cpu_bind_name(value);
  if (name.starts_with("bind-to-")) request.cpu_bind = cpu_bind_name(name.substr(8));
  if (name == "bind-to" && to_lower(value).starts_with("core:")) {
    request.cpu_bind = "cores";
    if (starts_with_digit(value.substr(5))) request.cpus_per_task = read_count(value.substr(5));
  }
  if (name == "gpu-bind") request.gpu_bind = without_verbosity(value);
  if (name == "gpus-per-proc" && value != "AUTO") apply_srun_gpu_option(request, "gpus-per-task", value);
  if (name == "x" || name == "env") request.variables.push_back(value);
  if (name == "envlist") append(request.variables, split(value, ','));
}

void apply_aprun_option(LaunchRequest& request, const std::string& name, const std::string& value) {
  if (name == "pes") request.layout.tasks = read_count(value);
  if (name == "pes-per-node") request.layout.tasks_per_node = read_count(value);
  if (name == "cpus-per-pe") request.cpus_per_task = read_count(value);
  if (name.starts_with("node-list")) request.hosts = RankLayout{};
  if (name == "cpu-binding") request.cpu_bind = cpu_bind_name(value);
  if (name == "environment-override") request.variables.push_back(value);
}

void apply_flux_option(LaunchRequest& request, const std::string& name, const std::string& value) {
  if (is_among(name, "nodes ntasks gpus-per-task gpus-per-node")) apply_srun_option(request, name, value);
  if (name == "tasks-per-node") request.layout.tasks_per_node = read_count(value);
  if (name == "cores-per-task") request.cpus_per_task = read_count(value);
  if (name == "env") request.variables.push_back(value);
  if (name == "setopt" && value == "cpu-affinity=per-task") request.cpu_bind = "cores";
  if (name == "setopt" && value == "cpu-affinity=off") request.cpu_bind = "none";
  if (name == "setopt" && value == "gpu-affinity=off") request.gpu_bind = "none";
}

/// jsrun counts resource sets, whose tasks share the set's cores and GPUs.
LaunchRequest jsrun_request(const LauncherOptions& options) {
  LaunchRequest request;
  std::map<std::string, int> counts;
  for (const auto& option : options) {
    counts[option.name] = read_count(option.value());
    if (option.name == "bind") request.cpu_bind = cpu_bind_name(option.value());
    if (option.name == "env") request.variables.push_back(option.value());
  }
  const bool by_total = counts["np"] != 0 && counts["tasks_per_rs"] == 0;
  const int per_set = by_total ? unknown_count : counts["tasks_per_rs"] == 0 ? 1 : counts["tasks_per_rs"];
  request.layout.tasks = counts["np"] != 0 ? counts["np"] : multiply_counts(counts["nrs"], per_set);
  request.layout.tasks_per_node = multiply_counts(counts["rs_per_host"], per_set);
  request.cpus_per_task = per_set > 0 && counts["cpu_per_rs"] > 0 ? counts["cpu_per_rs"] / per_set : 0;
  request.gpus_per_task = per_set == 1 ? counts["gpu_per_rs"] : 0;
  request.gpus_per_node = multiply_counts(counts["rs_per_host"], counts["gpu_per_rs"]);
  request.states_gpus = counts["gpu_per_rs"] != 0;
  return request;
}

}  // namespace

int read_count(std::string_view text) {
  const auto count = parse_int(text);
  return count && *count >= 0 && *count <= largest_count ? *count : unknown_count;
}

int multiply_counts(int first, int second) {
  const auto product = static_cast<long long>(first) * second;
  return first < 0 || second < 0 || product > largest_count ? unknown_count : static_cast<int>(product);
}

LaunchRequest stated_request(std::string_view launcher, const LauncherOptions& options) {
  if (launcher == "jsrun") return jsrun_request(options);
  const auto apply = launcher == "mpirun"  ? apply_mpirun_option
                     : launcher == "aprun" ? apply_aprun_option
                     : launcher == "flux"  ? apply_flux_option
                                           : apply_srun_option;
  LaunchRequest request;
  for (const auto& option : options) apply(request, option.name, option.value());
  return request;
}

}  // namespace launchmatrix
