#include "results/reports/rank_table.hpp"

#include <fmt/format.h>

#include <set>

#include "support/text.hpp"

namespace launchmatrix {
namespace {

std::string or_dash(const std::string& text) { return text.empty() ? "-" : text; }

std::string short_mask(const std::optional<std::string>& mask) {
  if (!mask) return "unset";
  auto entries = split(*mask, ',');
  for (auto& entry : entries) entry = short_uuid(entry);
  return entries.empty() ? "empty" : join(entries, ",");
}

}  // namespace

std::string format_ranks(const std::vector<Rank>& ranks, std::string_view indent) {
  std::vector<Strings> rank_rows{{"rank", "world", "host", "CPUs", "NUMA", "mask", "sees", "uses", "MPS"}};
  std::vector<Strings> gpu_rows{{"GPU", "host", "PCI", "name", "clock", "memory", "capability", "mode"}};
  std::set<std::string> listed;
  for (const auto& rank : ranks) {
    Strings seen;
    for (const auto& gpu : rank.gpus) {
      seen.push_back(short_uuid(gpu.uuid));
      if (!listed.insert(gpu.uuid).second) continue;
      gpu_rows.push_back({gpu.uuid, rank.host, gpu.pci, gpu.name, fmt::format("{} MHz", gpu.clock_mhz),
                          fmt::format("{} MiB", gpu.memory_bytes >> 20U), gpu.compute_capability, gpu.compute_mode});
    }
    rank_rows.push_back({rank.rank < 0 ? "-" : std::to_string(rank.rank),
                         rank.world_size == 0 ? "-" : std::to_string(rank.world_size), rank.host, rank.cpus,
                         or_dash(rank.numa_nodes), short_mask(rank.visible_devices), or_dash(join(seen, ",")),
                         or_dash(short_uuid(rank.gpu)),
                         !rank.mps   ? "-"
                         : *rank.mps ? "on"
                                     : "off"});
  }
  return format_table(rank_rows, indent) + (listed.empty() ? "" : format_table(gpu_rows, indent));
}

}  // namespace launchmatrix
