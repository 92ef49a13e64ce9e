#include "harness/check/launch_line/misspelt_variables.hpp"

#include <fmt/format.h>

#include "harness/check/shell/names.hpp"

namespace launchmatrix {
namespace {

bool looks_meant_as_mask(const std::string& name) {
  if (name == mask_variable) return false;
  // Such as APPTAINERENV_CUDA_VISIBLE_DEVICES, or a copy kept as CUDA_VISIBLE_DEVICES_ORIG.
  if (name.contains(fmt::format("_{}", mask_variable)) || name.starts_with(fmt::format("{}_", mask_variable))) {
    return false;
  }
  auto parts = split(to_lower(name), '_');
  // Other vendors' variables differ only in the first word.
  if (parts.empty() || edit_distance(parts[0].substr(0, 4), "cuda") > 1) return false;
  std::erase(parts, "set");
  const auto letters = join(parts, "");
  if (edit_distance(letters, "cudavisibledevices") <= 2) return true;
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
