#include <fmt/format.h>

#include "harness/check/launch_line/launch_traps.hpp"
#include "harness/check/shell/names.hpp"

namespace launchmatrix {
namespace {

// Edit distances from CUDA_VISIBLE_DEVICES that still count as a typo.
constexpr std::size_t max_typos_in_cuda = 1;
constexpr std::size_t max_typos_in_mask_name = 2;

bool looks_meant_as_mask(const std::string& name) {
  if (name == mask_variable) return false;
  // Some longer names are deliberate, such as APPTAINERENV_CUDA_VISIBLE_DEVICES, or a copy kept as
  // CUDA_VISIBLE_DEVICES_ORIG.
  if (name.contains(fmt::format("_{}", mask_variable)) || name.starts_with(fmt::format("{}_", mask_variable))) {
    return false;
  }
  auto parts = split(to_lower(name), '_');
  // Other vendors' variables differ only in the first word.
  if (parts.empty() || edit_distance(parts[0].substr(0, 4), "cuda") > max_typos_in_cuda) return false;
  std::erase(parts, "set");
  const auto letters = join(parts, "");
  if (edit_distance(letters, "cudavisibledevices") <= max_typos_in_mask_name) return true;
  return is_among(letters,
                  "cudadevicesvisible cudadevicevisible cudavisiblegpus cudavisiblegpu cudavisible cudavisibledevs "
                  "cudavisibledeviceids cudaavailabledevices");
}

}  // namespace

Findings misspelt_variables(const Environment& environment) {
  Findings findings;
  for (const auto& [name, value] : environment) {
    if (!looks_meant_as_mask(name)) continue;
    findings.push_back(make_finding("mask-invalid", fmt::format("{}={} is set, which CUDA does not read.", name, value),
                                    Confidence::likely, Severity::warning));
    findings.back().fix = fmt::format("Spell it {}.", mask_variable);
  }
  return findings;
}

}  // namespace launchmatrix
