#pragma once

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "harness/judge/judge.hpp"
#include "harness/run/sweep_planner.hpp"

namespace launchmatrix {

/// One degraded part.
struct Plant {
  enum class Part { gpu, link, node };
  enum class Fault { slow, corrupting, sick, absent };
  enum class Onset { start, late, now_and_then };

  Part part = Part::gpu;
  Fault fault = Fault::slow;
  Onset onset = Onset::start;
  Strings nodes;        ///< two for a link
  int gpu = 0;          ///< on its node
  double slowdown = 1;  ///< a factor
  int from_round = 1;   ///< if it is late
};

/// Simulated nodes of four GPUs. A launch times each GPU's copies and, on several nodes, the messages of each
/// pair of GPUs.
class PlantedMachine {
 public:
  static constexpr int gpus_per_node = 4;
  static constexpr std::size_t bytes = 1U << 24U;
  static constexpr double usual_us = 400;

  PlantedMachine(unsigned seed, double noise) : random_(seed), noise_(noise) {}

  static std::string uuid_of(const std::string& node, int gpu) {
    return fmt::format("GPU-{:0>7}{}", node.substr(1), gpu);
  }

  static Node node_named(const std::string& name) {
    Node node{.name = name, .cpus = 8, .gpu_count = gpus_per_node, .host = name};
    for (int gpu = 0; gpu < gpus_per_node; ++gpu) node.worker.gpus.push_back({.uuid = uuid_of(name, gpu)});
    return node;
  }

  void plant(Plant plant) { plant_ = std::move(plant); }
  /// The launches, other than retries, in which the fault showed.
  int strikes() const { return strikes_; }

  CellRecord launch(const SweepLaunch& trial) {
    const auto& nodes = trial.nodes;
    CellRecord cell{.axes = {{"nodes", std::to_string(nodes.size())}}, .logs = {"log"}};
    const bool is_active =
        plant_ && (plant_->onset == Plant::Onset::now_and_then ? std::bernoulli_distribution(0.5)(random_)
                                                               : trial.round >= plant_->from_round);
    struck_ = false;
    for (const auto& node : nodes) {
      for (int gpu = 0; gpu < gpus_per_node; ++gpu)
        cell.ranks.push_back(
            {.rank = static_cast<int>(cell.ranks.size()), .local_rank = gpu, .host = node, .gpu = uuid_of(node, gpu)});
    }
    std::vector<Part> gpus;
    std::vector<Part> pairs;
    for (const auto& rank : cell.ranks) {
      gpus.push_back({{rank.rank}});
      if (nodes.size() > 1 && rank.rank / gpus_per_node % 2 == 0)
        pairs.push_back({{rank.rank, rank.rank + gpus_per_node}});
    }
    cell.results.push_back(run_suite("copy", "host-to-device", gpus, is_active, cell));
    if (nodes.size() != 1) cell.results.push_back(run_suite("mpi", "bandwidth-inter", pairs, is_active, cell));
    strikes_ += struck_ && !trial.retry ? 1 : 0;
    return cell;
  }

 private:
  bool uses_plant(const Part& part, const CellRecord& cell) const {
    const auto on_planted_node = [&](int rank) { return has(plant_->nodes, cell.ranks[rank].host); };
    switch (plant_->part) {
      case Plant::Part::gpu:
        return part.ranks.size() == 1 && on_planted_node(part.ranks[0]) &&
               cell.ranks[part.ranks[0]].local_rank == plant_->gpu;
      case Plant::Part::link:
        return part.ranks.size() == 2 && std::ranges::all_of(part.ranks, on_planted_node);
      default:
        return std::ranges::any_of(part.ranks, on_planted_node);
    }
  }

  /// A wrong result and a hang are reported as the worker and the harness do. Health is judged by the product.
  Findings strike(const Part& part, CellRecord& cell) {
    Rank& rank = cell.ranks[*std::ranges::find_if(part.ranks,
                                                  [&](int each) { return has(plant_->nodes, cell.ranks[each].host); })];
    const auto where = plant_->part == Plant::Part::gpu ? rank.gpu + " on " + rank.host : join(plant_->nodes, " and ");
    if (plant_->fault == Plant::Fault::corrupting) return {make_finding("wrong-result", where)};
    if (plant_->fault == Plant::Fault::absent)
      return {make_finding(plant_->part == Plant::Part::gpu ? CauseId("gpu-missing") : CauseId("hang"), where)};
    if (plant_->part == Plant::Part::link) return {make_finding("sockets-despite-rdma", where)};
    const std::array<GpuHealth, 3> sick{
        {{.uncorrected_ecc = 57}, {.held_back_by = {by_heat}}, {.pcie_width = 4, .pcie_full_width = 16}}};
    rank.health.assign(2, sick.at(plant_->gpu % sick.size()));
    return judge_health({}, {&rank});
  }

  SuiteResult run_suite(const char* suite, const char* benchmark, std::vector<Part> parts, bool is_active,
                        CellRecord& cell) {
    SuiteResult result{.suite = suite, .status = Status::pass};
    double sum = 0;
    for (auto& part : parts) {
      const bool is_struck = is_active && uses_plant(part, cell);
      struck_ = struck_ || is_struck;
      if (is_struck && plant_->fault != Plant::Fault::slow && result.findings.empty())
        result.findings = strike(part, cell);
      part.value =
          usual_us * (is_struck ? plant_->slowdown : 1) * std::exp(std::normal_distribution(0.0, noise_)(random_));
      sum += part.value;
    }
    if (has_error(result.findings)) result.status = Status::fail;
    result.points = {
        {.benchmark = benchmark, .bytes = bytes, .time_us = sum / static_cast<double>(parts.size()), .parts = parts}};
    return result;
  }

  std::mt19937 random_;
  double noise_;
  std::optional<Plant> plant_;
  bool struck_ = false;
  int strikes_ = 0;
};

}  // namespace launchmatrix
