#include "results/store/json.hpp"

#include "results/store/json_fields.hpp"

namespace launchmatrix {

namespace {

void get_axes(const nlohmann::json& object, Axes& axes) {
  for (const auto& [axis, value] : object.at("axes").get_ref<const nlohmann::json::object_t&>()) {
    axes[axis] = value.is_number_integer() ? value.dump() : value.get<std::string>();
  }
}

}  // namespace

DEFINE_JSON(Finding, cause, confidence, severity, evidence, explanation, fix)
DEFINE_JSON(Gpu, uuid, pci, name, clock_mhz, memory_bytes, compute_capability, compute_mode, near_cpus)
DEFINE_JSON(GpuCeilings, memory_gb_per_s, l2_bytes, pcie_generation, pcie_width, nvlink_gb_per_s, nvlink_peers)
DEFINE_JSON(GpuHealth, error, timed_out, corrected_ecc, uncorrected_ecc, held_back_by, too_hot_ms, clock_mhz,
            pcie_width, pcie_full_width, processes)
DEFINE_JSON(RdmaPort, name, active)
DEFINE_JSON(WorkerInfo, software, gpus, gpu_error, gpu_error_cause, simulated, ceilings, mig_instances)
DEFINE_JSON(Node, name, cpus, cores, gpu_count, shared, host, core_cpus, numa_cpus, socket_cpus, given_devices,
            cpu_model, kernel, worker, rdma_ports)
DEFINE_JSON(Part, ranks, value, job, label)
DEFINE_JSON(Point, benchmark, bytes, time_us, time_us_ci, mean_us, tail_us, slowest_us, slowest_rank, gb_per_s,
            bus_gb_per_s, samples, iterations, skipped, parts)
DEFINE_JSON(Rank, rank, job, local_rank, world_size, host, cpus, cores, numa_nodes, given_devices, visible_devices,
            granted, denied_devices, gpus, gpu, mps, pid_namespace, simulated, pid, health)
DEFINE_JSON(Fault, suite, text, cause, opens_peer)
DEFINE_JSON(SuiteProgress, checks, points, labels, finished)
DEFINE_JSON_AFTER(to_json(object, static_cast<const Rank&>(from)), from_json(object, static_cast<Rank&>(to)),
                  RankRecord, local_rank_variable, step_cpus, output_cut, masked, variables, suite, worker_phase,
                  activity, steps, suites, faults, placed, worker_done, closed, exit_code, signal, overdue, stopped)
DEFINE_JSON(Metric, name, value, better, parts, printed_range)
DEFINE_JSON(SuiteResult, suite, status, expected, flaky, reason, labels, findings, points, metrics)
DEFINE_JSON_AFTER(object["axes"] = axes_json(from.axes), get_axes(object, to.axes), CellRecord, id, round, retry,
                  too_large, nodes, command, launch_line, script, logs, wall_s, ranks, results)
DEFINE_JSON(Limit, text, kind, bound, wanted, cells, suite, figures, sizes)

DEFINE_JSON(Sweep, each_node, pairs, listed, duration_s, node_cells, pair_cells, broken, absent, burned_s, finished)
DEFINE_JSON(Change, kind, cell, suite, figure, detail, time_ratio, shared_node, cause, wants_launch)
DEFINE_JSON(SetupChange, what, before, now, last_before)
DEFINE_JSON(Nightly, baseline, compared, nights, accepted, figures, assumed_noise, changes, setup_changes, unreadable,
            baseline_start, losses, narrower_bands, uncompared)

DEFINE_JSON(StackRecord, name, worker, modules, software, environment)
DEFINE_JSON(RunHeader, name, started, version, job_id, partition, inputs, expected_causes, lost_launches, matrix_file,
            worker, request, selection, host_only, no_skips, rounds, suites, planned, skipped, nodes, stacks, findings,
            limits, sweep, nightly, wall_s, stopped)

nlohmann::json axes_json(const Axes& axes) {
  auto values = nlohmann::json::object();
  for (const auto& [axis, value] : axes) {
    const bool is_count = (axis == "nodes" || axis.contains("_per_")) && parse_int(value);
    values[axis] = is_count ? nlohmann::json(parse_int(value).value()) : nlohmann::json(value);
  }
  return values;
}

std::string to_text(const nlohmann::json& value, int indent) {
  return value.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string findings_json(const Findings& findings) { return to_text({{"findings", findings}}, 2) + '\n'; }

}  // namespace launchmatrix
