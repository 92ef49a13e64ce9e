#include "results/causes/causes.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "results/causes/areas.hpp"
#include "results/causes/cause_id.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {

constexpr std::string_view scheduler_area = "Scheduler";
constexpr std::string_view symptom_only_area = "Symptom only";

std::vector<Cause> gather_cause_areas() {
  std::vector<Cause> causes;
  const auto add = [&](std::string_view area, std::vector<Cause> rows) {
    for (auto& row : rows) causes.emplace_back(std::move(row)).area = area;
  };
  add("Placement", placement_causes());
  add("Peer access", peer_access_causes());
  add("MPI", mpi_causes());
  add("MPS", mps_causes());
  add("Network", network_causes());
  add("Node", node_causes());
  add(scheduler_area, scheduler_causes());
  add("Set-up", set_up_causes());
  add(symptom_only_area, symptom_causes());
  add("Speed", speed_causes());
  add("Harmless", harmless_causes());
  return causes;
}

}  // namespace

std::span<const Cause> all_causes() {
  static const auto causes = gather_cause_areas();
  return causes;
}

const Cause* find_cause(std::string_view id) {
  const auto causes = all_causes();
  const auto found = std::ranges::find(causes, id, &Cause::id);
  return found == causes.end() ? nullptr : &*found;
}

bool is_symptom_only(std::string_view id) {
  const Cause* cause = find_cause(id);
  return cause != nullptr && cause->area == symptom_only_area;
}

bool is_schedulers_doing(std::string_view id) {
  const Cause* cause = find_cause(id);
  // Slurm also cancels a step because its node has failed.
  return cause != nullptr && cause->area == scheduler_area && CauseId("job-cancelled") != id;
}

bool is_measured_on_node(std::string_view id) {
  constexpr std::array<CauseId, 9> causes{"gpu-hardware-fault", "gpu-missing",          "gpu-throttled",
                                          "pcie-link-narrowed", "fabric-manager",       "unkillable-rank",
                                          "below-limit",        "slower-than-baseline", "slowed-over-time"};
  return has(causes, id);
}

}  // namespace launchmatrix
