#include "launchers/shim/protocol.hpp"

#include <fmt/format.h>

#include "support/environment.hpp"

namespace launchmatrix {

Environment nccl_network_variables(const std::string& rank_name) {
  // Different host ids alone make NCCL use multi-node NVLink, where the machine has it.
  return {{"NCCL_HOSTID", rank_name}, {"NCCL_MNNVL_ENABLE", "0"}};
}

Strings rank_arguments(const RankOptions& options, const std::string& mode) {
  Strings words{mode};
  const RankOptions defaults;
  for_each_rank_option([&]<class Value>(const std::string& name, Value RankOptions::* member) {
    const Value& value = options.*member;
    if (value == defaults.*member) return;
    if constexpr (std::is_same_v<Value, bool>) {
      words.push_back(name);
    } else if constexpr (std::is_same_v<Value, Strings>) {
      words.push_back(name + "=" + join(value, ","));
    } else if constexpr (std::is_arithmetic_v<Value>) {
      words.push_back(fmt::format("{}={}", name, value));
    } else if constexpr (NamedEnum<Value>) {
      words.push_back(name + "=" + to_string(value));
    } else {
      words.push_back(name + "=" + (value.empty() ? "empty" : std::string(value)));  // an option needs a value
    }
  });
  return words;
}

fs::path node_mps_folder(const RankOptions& options) {
  // A hash, since the path of a socket must be short.
  return fmt::format("{}-{:08x}", options.mps_folder.string(), std::hash<std::string>()(host_name()) & 0xffffffffU);
}

fs::path mps_pipe_folder(const RankOptions& options, const std::string& uuid) {
  return node_mps_folder(options) / (options.mps == Mps::per_gpu ? uuid.substr(0, 17) : "all");
}

}  // namespace launchmatrix
