#include "results/verdict/nightly/hardware_key.hpp"

#include <fmt/format.h>

#include <set>

#include "results/compare/speed.hpp"

namespace launchmatrix {

namespace {

/// "H100, 4 nodes, whole node with 4 or 8 cores per rank, 1 rank per GPU, NVLink". This wording is fixed by stored
/// runs.
HardwareKey from_sentence(std::string_view sentence) {
  HardwareKey key;
  const auto with = sentence.rfind(" with ");
  const auto count_in = [](const std::string& item) { return parse_int(item.substr(0, item.find(' '))).value_or(0); };
  for (const auto& item : split(sentence.substr(0, with), ',')) {
    if (item == "shared node" || item == "whole node") {
      key.shared = item == "shared node";
    } else if (item.ends_with(" node") || item.ends_with(" nodes")) {
      key.nodes = count_in(item);
    } else {
      key.models.push_back(item);
    }
  }
  for (const auto& item : with == std::string_view::npos ? Strings() : split(sentence.substr(with + 6), ',')) {
    if (item.ends_with(" per rank")) {
      key.cores_per_rank = split(replace_all(item.substr(0, item.find(" core")), " or ", ","), ',');
    } else if (item.ends_with(" per GPU")) {
      key.ranks_per_gpu = count_in(item);
    } else {
      key.link = item;
    }
  }
  return key;
}

}  // namespace

std::string HardwareKey::describe() const {
  auto hardware = models;
  if (nodes != 0) hardware.push_back(count_of(nodes, "node"));
  hardware.emplace_back(shared ? "shared node" : "whole node");
  Strings use{join(cores_per_rank, " or ") + (cores_per_rank == Strings{"1"} ? " core" : " cores") + " per rank"};
  if (ranks_per_gpu != 0) use.push_back(count_of(ranks_per_gpu, "rank") + " per GPU");
  if (!link.empty()) use.push_back(link);
  return join(hardware, ", ") + " with " + join(use, ", ");
}

std::string HardwareKey::to_field() const {
  return fmt::format("{}|{:d}|{}|{}|{}|{}", nodes, shared, join(cores_per_rank, ","), ranks_per_gpu, link,
                     join(models, ","));
}

HardwareKey HardwareKey::from_field(std::string_view field) {
  const auto parts = split(field, '|');
  if (parts.size() != 6) return from_sentence(field);
  return {split(parts[5], ','), parse_int(parts[0]).value_or(0), parts[1] == "1",
          split(parts[2], ','), parse_int(parts[3]).value_or(0), parts[4]};
}

HardwareKey hardware_of(const CellRecord& cell, const Nodes& nodes, const NodesByHost& by_host) {
  if (cell.ranks.empty()) return {};
  std::set<std::string> models;
  std::set<std::string> cpu_models;
  std::set<int> cores;
  std::map<std::string, std::size_t> ranks_by_gpu;
  std::size_t max_on_a_gpu = 0;
  for (const auto& rank : cell.ranks) {
    cores.insert(rank.cores);
    if (const Node* node = node_at(by_host, rank.host); node != nullptr && !node->cpu_model.empty())
      cpu_models.insert(node->cpu_model);
    const auto gpu = std::ranges::find(rank.gpus, rank.gpu, &Gpu::uuid);
    if (gpu == rank.gpus.end()) continue;
    models.insert(gpu->name);
    max_on_a_gpu = std::max(max_on_a_gpu, ++ranks_by_gpu[rank.gpu]);
  }
  HardwareKey key{.models = {models.begin(), models.end()},
                  .nodes = cell.axes.at("nodes") == "all" ? static_cast<int>(cell.nodes.size()) : 0,
                  .shared = on_shared_node(cell, nodes),
                  .ranks_per_gpu = static_cast<int>(max_on_a_gpu),
                  .link = link_kind(cell, by_host)};
  key.models.insert(key.models.end(), cpu_models.begin(), cpu_models.end());
  // As they are read back from a night's file.
  key.models = split(replace_all(on_one_line(join(key.models, ",")), "|", " "), ',');
  for (const int count : cores) key.cores_per_rank.push_back(std::to_string(count));
  return key;
}

}  // namespace launchmatrix
