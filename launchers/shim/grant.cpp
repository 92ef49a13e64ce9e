#include "launchers/shim/grant.hpp"

#include "launchers/node/survey.hpp"

namespace launchmatrix {

Grant find_grant(const RankOptions& options, Environment& environment) {
  const auto file = node_file(options.attempt, host_name());
  const auto node = !options.attempt.empty() && fs::exists(file) ? std::optional(read_node_file(file)) : std::nullopt;
  if (options.whole_share && node && node->given_devices) environment.emplace(mask_variable, *node->given_devices);
  const auto mask = lookup(environment, mask_variable);

  // If the rank's mask equals the surveyed one, reuse the survey: starting the driver is slow.
  const bool known = node && !options.always_ask && mask == node->given_devices;
  const auto found = known                                ? node->worker
                     : !node && options.mask == "nearest" ? survey_this_node(options.worker, environment, true).worker
                                                          : ask_worker(options.worker, environment, true);
  Grant grant;
  if (found.gpus.empty()) grant.fault = Fault{"", found.gpu_error, found.gpu_error_cause};
  const auto entries = split(mask.value_or(""), ',');
  const auto& held = node ? node->worker.gpus : found.gpus;
  for (std::size_t i = 0; i < found.gpus.size(); ++i) {
    const auto gpu = std::ranges::find(held, found.gpus[i].uuid, &Gpu::uuid);
    if (gpu == held.end()) {
      grant.outside_job.push_back(short_uuid(found.gpus[i].uuid));
      continue;
    }
    grant.gpus.push_back(*gpu);
    grant.entries.push_back(i < entries.size()           ? entries[i]
                            : is_mig_instance(gpu->uuid) ? gpu->uuid
                                                         : std::to_string(i));
  }
  return grant;
}

}  // namespace launchmatrix
