#include <fmt/format.h>

#include "harness/judge/blame.hpp"

namespace launchmatrix {

Findings judge_node(const Node& node, const Nodes& all, bool slurm_manages_gpus) {
  const auto& found = node.worker;
  const auto usable = std::ssize(found.gpus);
  Finding finding;
  if (slurm_manages_gpus && node.gpu_count == 0) {
    finding = make_finding("no-gpu-in-step", fmt::format("The job holds no GPU on {}.", node.name));
  } else if (usable == 0) {
    const auto evidence = fmt::format("No usable GPU on {}: {}.", node.name, found.gpu_error);
    finding = !found.gpu_error_cause.empty()
                  ? make_finding(CauseId::stored(found.gpu_error_cause), evidence)
                  : explain_text(found.gpu_error, evidence, slurm_manages_gpus ? std::nullopt : node.given_devices);
    if (finding.cause == CauseId("driver-too-old")) finding.confidence = Confidence::likely;
    if (finding.cause == CauseId("no-gpu-in-step") && slurm_manages_gpus)
      finding = make_finding("gpu-missing", evidence);
  } else if (has_short_mask(node)) {
    return {make_finding("step-short-of-resources",
                         fmt::format("The job holds {} on {}, and Slurm gave a step only {}.",
                                     count_of(node.gpu_count, "GPU"), node.name, *node.given_devices))};
  } else if (usable < node.gpu_count) {
    return {make_finding("gpu-missing", fmt::format("Slurm granted {} on {}, and {} can be used.",
                                                    count_of(node.gpu_count, "GPU"), node.name, usable))};
  } else if (usable < std::ssize(found.mig_instances)) {
    return {make_finding("gpu-missing", fmt::format("NVML lists {} on {}, and {} can be used ({}).",
                                                    count_of(found.mig_instances.size(), "device"), node.name, usable,
                                                    found.gpu_error))};
  } else if (node.given_devices && std::ssize(split(*node.given_devices, ',')) > usable) {
    return {make_finding("mask-invalid", fmt::format("{} is \"{}\" on {}, and shows {}.", mask_variable,
                                                     *node.given_devices, node.name, count_of(usable, "GPU")))};
  } else {
    const auto twin = std::ranges::find_if(all, [&](const Node& other) {
      return !slurm_manages_gpus && other.cpus == node.cpus && std::ssize(other.worker.gpus) > usable &&
             other.worker.gpus.front().name == found.gpus.front().name;
    });
    if (twin == all.end()) return {};
    return {
        make_finding("gpu-missing", fmt::format("{} has {}, and its twin {} has {}.", node.name,
                                                count_of(usable, "usable GPU"), twin->name, twin->worker.gpus.size()))};
  }
  finding.fix += " To test without a GPU, in host memory, add --host.";
  return {finding};
}

}  // namespace launchmatrix
