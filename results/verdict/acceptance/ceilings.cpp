// The copies' best figures against what the hardware could do. Other benchmarks have no one ceiling.
#include <fmt/format.h>

#include <array>
#include <bit>
#include <set>

#include "results/record/links.hpp"
#include "results/verdict/acceptance/acceptance.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

enum class CopyPath { memory, to_device, to_host, nvlink };

struct Ceiling {
  std::string name;
  double gb_per_s = 0;
  std::size_t min_bytes = 0;  ///< a smaller copy shows the cache, or the cost of starting it
};

/// The rate after line encoding, without the overhead of packet headers.
double pcie_lane_gb_per_s(int generation) {
  constexpr std::array rates{0.25, 0.5, 0.985, 1.969, 3.938, 7.563};
  return generation >= 1 && generation <= std::ssize(rates) ? rates.at(generation - 1) : 0;
}

Ceiling ceiling_on(CopyPath path, const GpuCeilings& gpu) {
  constexpr std::size_t mib = std::size_t{1} << 20U;
  const auto beyond_cache = std::bit_ceil(std::max<std::size_t>(2 * gpu.l2_bytes, 64 * mib));
  if (path == CopyPath::memory)
    return {"memory, read plus written", gpu.l2_bytes > 0 ? gpu.memory_gb_per_s : 0, beyond_cache};
  if (path == CopyPath::nvlink) return {"NVLink, from a peer", gpu.nvlink_gb_per_s, beyond_cache};
  return {fmt::format("PCIe {} x{}, to the {}", gpu.pcie_generation, gpu.pcie_width,
                      path == CopyPath::to_host ? "host" : "GPU"),
          pcie_lane_gb_per_s(gpu.pcie_generation) * gpu.pcie_width, 4 * mib};
}

/// The hardware path that a series measures, if no rank shares that path with another.
std::optional<CopyPath> path_of(const std::string& suite, const std::string& series, bool shares_gpus, bool on_nvlink) {
  if (suite == "ipc" && series == "copy") return CopyPath::memory;  // one rank of each node copies
  if (suite != "copy" || shares_gpus) return std::nullopt;
  if (series == "on-device") return CopyPath::memory;
  if (series == "host-to-device") return CopyPath::to_device;
  if (series == "device-to-host") return CopyPath::to_host;
  return series == "peer" && on_nvlink ? std::optional(CopyPath::nvlink) : std::nullopt;
}

struct CeilingRow {
  Ceiling ceiling;
  const Point* best = nullptr;
  const CellRecord* cell = nullptr;
};

/// By model and the ceiling's name.
using CeilingRows = std::map<std::pair<std::string, std::string>, CeilingRow>;

CeilingRow* row_for(CeilingRows& rows, const Node* node, const std::string& uuid, CopyPath path) {
  const auto* ceilings = ceilings_of(node, uuid);
  if (ceilings == nullptr) return nullptr;
  const auto gpu = std::ranges::find(node->worker.gpus, uuid, &Gpu::uuid);
  const auto ceiling = ceiling_on(path, *ceilings);
  if (gpu == node->worker.gpus.end() || ceiling.gb_per_s <= 0) return nullptr;
  auto& row = rows[{gpu->name, ceiling.name}];
  // A link that is down must not lower the ceiling.
  if (ceiling.gb_per_s > row.ceiling.gb_per_s) row.ceiling = ceiling;
  return &row;
}

void add_cell_figures(CeilingRows& rows, const CellRecord& cell, const NodesByHost& nodes) {
  // A figure is a mean over ranks, so they must all have the same ceiling. One of several jobs is not alone.
  if (cell.ranks.empty() || cell.ranks.front().job != 0) return;
  std::map<CopyPath, CeilingRow*> common;
  for (const CopyPath path : {CopyPath::memory, CopyPath::to_device, CopyPath::to_host, CopyPath::nvlink}) {
    std::set<CeilingRow*> of_ranks;
    for (const auto& rank : cell.ranks) of_ranks.insert(row_for(rows, node_at(nodes, rank.host), rank.gpu, path));
    common[path] = of_ranks.size() == 1 ? *of_ranks.begin() : nullptr;
  }
  auto gpus = list_of<std::set<std::string_view>>(cell.ranks, &Rank::gpu);
  const bool on_nvlink = all_are_nvlink_peers(gpus_by_host(pointers_to(cell.ranks)), nodes);
  for (const auto& result : cell.results) {
    if (result.status != Status::pass || !disturbances_of(result).empty()) continue;
    for (const auto& point : result.points) {
      const auto path = path_of(result.suite, point.benchmark, gpus.size() < cell.ranks.size(), on_nvlink);
      CeilingRow* row = path ? common[*path] : nullptr;
      if (row == nullptr || !point.skipped.empty() || point.bytes < row->ceiling.min_bytes) continue;
      if (row->best == nullptr || point.bus_gb_per_s > row->best->bus_gb_per_s) *row = {row->ceiling, &point, &cell};
    }
  }
}

}  // namespace

void assess_ceilings(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment) {
  const auto nodes = index_by_host(run.header.nodes);
  CeilingRows rows;
  for (const auto& cell : cells) add_cell_figures(rows, cell, nodes);
  if (rows.empty()) return;

  Section section{.title = "Against the hardware's ceilings",
                  .table = {{"GPU", "path", "ceiling", "best", "share", "at"}}};
  std::size_t needed_bytes = 0;
  for (const auto& [key, row] : rows) {
    const auto& [ceiling, best, cell] = row;
    auto& line = section.table.emplace_back(Strings{key.first, key.second, format_figure(ceiling.gb_per_s) + " GB/s"});
    if (best == nullptr) {
      needed_bytes = std::max(needed_bytes, ceiling.min_bytes);
      append(line, {"-", "-", "-"});
      continue;
    }
    // A share above 1 means another path, as on Grace Hopper, whose GPU reaches the host by NVLink and also has a PCIe
    // link.
    const double share = best->bus_gb_per_s / ceiling.gb_per_s;
    append(line, {format_figure(best->bus_gb_per_s) + " GB/s",
                  share > 1 ? "took another path" : fmt::format("{:.0f}%", 100 * share),
                  fmt::format("{} in {}", format_size(best->bytes), cell->id)});
  }
  if (needed_bytes > 0) {
    section.paragraphs.push_back(fmt::format(
        "For the missing figures, run the copy suite at {} with one rank on each GPU.", format_size(needed_bytes)));
  }
  assessment.sections.push_back(std::move(section));
}

}  // namespace launchmatrix
