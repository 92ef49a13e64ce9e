#include "launchers/rank_options.hpp"

#include <fmt/format.h>

#include "support/environment.hpp"

namespace launchmatrix {

Environment nccl_network_variables(const std::string& rank_name) {
  // Different host ids alone make NCCL use multi-node NVLink, where the machine has it.
  return {{"NCCL_HOSTID", rank_name}, {"NCCL_MNNVL_ENABLE", "0"}};
}

Strings rank_arguments(const RankOptions& options, const std::string& mode) {
  Strings words{mode};
  const auto add = [&](bool wanted, std::string word) {
    if (wanted) words.push_back(std::move(word));
  };
  add(!options.attempt.empty(), "--attempt=" + options.attempt.string());
  add(!options.worker.empty(), "--worker=" + options.worker.string());
  // Launchers drop empty words, so an empty mask cannot be one.
  add(options.mask != "inherit", "--mask=" + (options.mask.empty() ? "empty" : options.mask));
  add(options.gpus_per_task != 0, fmt::format("--gpus-per-task={}", options.gpus_per_task));
  add(options.whole_share, "--whole-share");
  add(options.always_ask, "--always-ask");
  add(options.mps != "any", "--mps=" + options.mps);
  add(!options.mps_folder.empty(), "--mps-folder=" + options.mps_folder.string());
  add(options.own_nccl_host, "--own-nccl-host");
  add(options.copy_output, "--copy-output");
  add(!options.variables.empty(), "--variables=" + join(options.variables, ","));
  add(mode == "rank", fmt::format("--deadline={}", options.deadline_s));
  return words;
}

fs::path node_mps_folder(const RankOptions& options) {
  // A hash, since the path of a socket must be short.
  return fmt::format("{}-{:08x}", options.mps_folder.string(), std::hash<std::string>()(host_name()) & 0xffffffffU);
}

fs::path mps_pipe_folder(const RankOptions& options, const std::string& uuid) {
  return node_mps_folder(options) / (options.mps == "per-gpu" ? uuid.substr(0, 17) : "all");
}

}  // namespace launchmatrix
