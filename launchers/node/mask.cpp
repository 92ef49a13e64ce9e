#include "launchers/node/mask.hpp"

#include <fmt/format.h>

#include <numeric>
#include <ranges>

#include "support/index_set.hpp"

namespace launchmatrix {
namespace {

std::expected<GpuIndices, std::string> resolve_list(const std::string& mask, const GpuIndices& own,
                                                    const std::vector<Gpu>& granted) {
  GpuIndices picked;
  for (const auto& entry : split(mask, ',')) {
    GpuIndices matches;
    for (const auto& [ordinal, gpu] : std::views::enumerate(own)) {
      if (entry == std::to_string(ordinal) || (entry.contains('-') && granted[gpu].uuid.starts_with(entry)))
        matches.push_back(gpu);
    }
    if (matches.size() != 1) {
      return std::unexpected(fmt::format("the mask \"{}\" names GPU {}, {} the rank's {}", mask, entry,
                                         matches.empty() ? "which is not among" : "which fits more than one of",
                                         count_of(own.size(), "GPU")));
    }
    if (has(picked, matches.front()))
      return std::unexpected(fmt::format("the mask \"{}\" names GPU {} twice", mask, entry));
    picked.push_back(matches.front());
  }
  if (picked.empty()) return std::unexpected("the mask is empty, which hides every GPU");
  return picked;
}

}  // namespace

std::expected<GpuIndices, std::string> resolve_mask(const std::string& mask, int gpus_per_task, int local_rank,
                                                    const std::vector<Gpu>& granted, const std::string& cpus) {
  const auto rank = static_cast<std::size_t>(local_rank);
  const auto slice = static_cast<std::size_t>(gpus_per_task);
  GpuIndices own(slice == 0 ? granted.size() : slice);
  std::ranges::iota(own, rank * slice);
  if (own.empty() || own.back() >= granted.size()) {
    return std::unexpected(fmt::format("local rank {} finds no {} of its own among {}", local_rank,
                                       count_of(own.size(), "GPU"), granted.size()));
  }

  if (mask == "per-rank") return GpuIndices{own[rank % own.size()]};
  if (mask == "reversed") return GpuIndices(own.rbegin(), own.rend());
  if (mask == "inherit") return own;
  if (mask != "nearest") return resolve_list(mask, own, granted);

  // If none of the rank's GPUs is near its CPUs, use any of them. The verdict reports the distance.
  auto near = own;
  std::erase_if(near, [&](std::size_t i) { return !intersects(granted[i].near_cpus, parse_indices(cpus)); });
  if (near.empty()) near = own;
  std::ranges::rotate(near, near.begin() + static_cast<std::ptrdiff_t>(rank % near.size()));
  return near;
}

}  // namespace launchmatrix
