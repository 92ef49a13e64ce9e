#include "launchers/node/survey.hpp"

#include <hwloc.h>
#include <sys/utsname.h>

#include <fstream>
#include <future>
#include <nlohmann/json.hpp>

#include "launchers/shim/protocol.hpp"
#include "results/store/json.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

IndexSet indices_in(hwloc_const_cpuset_t set) {
  IndexSet indices;
  for (int cpu = hwloc_bitmap_first(set); cpu >= 0; cpu = hwloc_bitmap_next(set, cpu)) indices.insert(cpu);
  return indices;
}

/// Calls `visit` with each object of `type` and those of its CPUs that are among `cpus`.
template <class Visit>
void for_each_object(hwloc_topology_t topology, hwloc_obj_type_t type, const IndexSet& cpus, Visit visit) {
  for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_obj_by_type(topology, type, object)) != nullptr;) {
    auto own = indices_in(object->cpuset);
    std::erase_if(own, [&](int cpu) { return !cpus.contains(cpu); });
    if (!own.empty()) visit(*object, format_indices(own));
  }
}

WorkerInfo ask_worker_once(const fs::path& worker, Environment environment, bool gpus, bool ceilings) {
  environment[mps_pipe_variable] = no_mps_folder;
  Strings argv{worker, "--describe", gpus ? "--memory=device" : "--memory=host"};
  if (ceilings) argv.emplace_back("--ceilings");
  const auto answer = capture(argv, environment);
  // Libraries may print lines of their own.
  for (const auto& line : split(answer.out, '\n')) {
    if (const auto json = nlohmann::json::parse(line, nullptr, false); json.contains("software")) return json;
  }
  return {.gpu_error = answer.error.empty()
                           ? fmt::format("{} --describe ended with status {}", worker.string(), answer.status)
                           : answer.error};
}

}  // namespace

WorkerInfo ask_worker(const fs::path& worker, Environment environment, bool gpus, bool ceilings) {
  auto info = ask_worker_once(worker, environment, gpus, ceilings);
  const auto entries =
      environment.contains(mask_variable) ? split(environment[mask_variable], ',') : info.mig_instances;
  if (!gpus || std::ranges::none_of(entries, is_mig_instance) || (entries.size() == 1 && info.mig_instances.empty()))
    return info;
  // A process sees only one MIG instance, so each is asked for by itself.
  info.gpus.clear();
  info.ceilings.clear();
  for (const auto& entry : entries) {
    environment[mask_variable] = entry;
    auto one = ask_worker_once(worker, environment, gpus, ceilings);
    if (one.gpus.empty()) info.gpu_error = fmt::format("{}: {}", entry, one.gpu_error);
    append(info.gpus, one.gpus);
    info.ceilings.merge(one.ceilings);
  }
  return info;
}

void add_topology(Node& node, hwloc_topology* topology, const IndexSet& cpus) {
  for_each_object(topology, HWLOC_OBJ_CORE, cpus,
                  [&](const hwloc_obj&, const std::string& own) { node.core_cpus.push_back(own); });
  for_each_object(topology, HWLOC_OBJ_PACKAGE, cpus, [&](hwloc_obj& socket, const std::string& own) {
    node.socket_cpus.push_back(own);
    if (const char* model = hwloc_obj_get_info_by_name(&socket, "CPUModel")) node.cpu_model = trim(model);
  });
  for_each_object(topology, HWLOC_OBJ_NUMANODE, cpus, [&](const hwloc_obj& numa, const std::string& own) {
    node.numa_cpus.resize(std::max<std::size_t>(node.numa_cpus.size(), numa.os_index + 1));
    node.numa_cpus[numa.os_index] = own;
  });
  node.cpus = static_cast<int>(cpus.size());
  node.cores = node.core_cpus.empty() ? node.cpus : static_cast<int>(node.core_cpus.size());
  for (auto& gpu : node.worker.gpus) {
    if (hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(topology, gpu.pci.c_str())) {
      gpu.near_cpus = format_indices(indices_in(hwloc_get_non_io_ancestor_obj(topology, device)->cpuset));
    }
  }
}

std::vector<RdmaPort> find_rdma_ports(const fs::path& classes) {
  std::vector<RdmaPort> ports;
  std::error_code absent;
  for (const auto& adapter : fs::directory_iterator(classes / "infiniband", absent)) {
    for (const auto& port : fs::directory_iterator(adapter.path() / "ports", absent)) {
      std::string state;
      std::getline(std::ifstream(port.path() / "state"), state);
      ports.push_back(
          {adapter.path().filename().string() + ":" + port.path().filename().string(), state.ends_with(" ACTIVE")});
    }
  }
  for (const auto& adapter : fs::directory_iterator(classes / "cxi", absent))
    ports.push_back({adapter.path().filename().string(), true});
  std::ranges::sort(ports, {}, &RdmaPort::name);
  return ports;
}

Node survey_this_node(const fs::path& worker, const Environment& environment, bool gpus) {
  auto answer = std::async(std::launch::async, ask_worker, worker, environment, gpus, gpus);
  auto rdma_ports = find_rdma_ports("/sys/class");

  // hwloc's plugins would open displays and GPUs, which is slow and tells nothing that is needed here.
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology, hwloc_topology_destroy);
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  if (gpus) hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
  if (hwloc_topology_load(topology) != 0) throw_errno("hwloc cannot read this machine's topology");

  utsname system{};
  ::uname(&system);
  Node node{.host = host_name(),
            .given_devices = lookup(environment, mask_variable),
            .kernel = system.release,
            .worker = answer.get(),
            .rdma_ports = std::move(rdma_ports)};
  node.gpu_count = static_cast<int>(node.worker.gpus.size());
  add_topology(node, topology, own_cpus());
  return node;
}

fs::path node_file(const fs::path& folder, const std::string& host) { return folder / (host + ".node"); }

void write_node_file(const fs::path& folder, const Node& node) {
  replace_file(node_file(folder, node.host), to_text(node));
}

Node read_node_file(const fs::path& file) { return nlohmann::json::parse(read_file(file)); }

}  // namespace launchmatrix
