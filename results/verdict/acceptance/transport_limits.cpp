#include <fmt/format.h>

#include "results/compare/speed.hpp"
#include "results/record/links.hpp"
#include "results/verdict/acceptance/limit_checks.hpp"
#include "support/host_list.hpp"

namespace launchmatrix {
namespace {

/// Part by part, so that NET/IB covers NET/IB/GDRDMA .
bool transport_is(const std::string& used, const std::string& wanted) {
  const auto parts = split(to_lower(canonical_transport(used)), '/');
  const auto starts = split(to_lower(canonical_transport(wanted)), '/');
  return starts.size() <= parts.size() &&
         std::equal(starts.begin(), starts.end(), parts.begin(),
                    [](const std::string& start, const std::string& part) { return part.starts_with(start); });
}

/// NVLS and COLLNET reduce in a switch, beside the transports that join the ranks. A launch that could use one must.
void check_offloads(const Limit& limit, const CellRecord& launch, const SuiteResult& result, LimitCheck& check) {
  const auto hosts = hosts_of(launch);
  for (const auto& wanted : limit.wanted) {
    const bool is_nvls = wanted == to_string(Label::nvls_used);
    // NCCL uses NVLS from three GPUs of a node on.
    const bool applies =
        is_nvls ? launch.ranks.size() > 2 * hosts.size() && lookup(launch.axes, "nccl_transport") != "network"
                : wanted.starts_with("COLLNET") && hosts.size() > 1;
    if (!applies) continue;
    const bool met =
        is_nvls ? has(result.labels, wanted)
                : std::ranges::any_of(result.labels, [&](const auto& label) { return transport_is(label, wanted); });
    check.observations.push_back({met, 0, met ? wanted : "no " + wanted, name_a_few(hosts), "", &launch, "nccl"});
  }
}

}  // namespace

LimitCheck check_transport(const Limit& limit, const SelectedCells& cells) {
  LimitCheck check;
  const bool bounds_network = std::ranges::any_of(limit.wanted, is_network);
  const bool bounds_node = std::ranges::any_of(limit.wanted, is_within_node);
  // Multi-node NVLink joins nodes without the network, so a launch across nodes need not have used it.
  std::map<std::string, bool> host_used_network;
  bool any_used_network = false;
  bool any_had_neighbours = false;
  for (const Rounds* rounds : cells) {
    for (const CellRecord* round : *rounds) {
      const auto* result = find_result(*round, "nccl");
      if (result == nullptr || !passed_with_peers(*result)) continue;
      check_offloads(limit, *round, *result, check);
      const auto hosts = hosts_of(*round);
      const bool has_neighbours =
          round->ranks.size() > hosts.size() && lookup(round->axes, "nccl_transport") != "network";
      const bool stayed_within = std::ranges::any_of(result->labels, is_within_node);
      const bool used_network = std::ranges::any_of(result->labels, is_network);
      any_used_network = any_used_network || used_network;
      any_had_neighbours = any_had_neighbours || has_neighbours || stayed_within;
      for (const auto& host : hosts) {
        if (used_network || hosts.size() > 1) host_used_network[host] |= used_network;
      }
      // Neighbours that NCCL joined by the network alone have missed what was demanded within a node.
      const bool left_the_node = bounds_node && has_neighbours && !stayed_within;
      Strings used;
      std::ranges::copy_if(result->labels, std::back_inserter(used), [&](const std::string& label) {
        return is_network(label) ? bounds_network || left_the_node : bounds_node && is_within_node(label);
      });
      if (!stayed_within && !used_network)
        check.unmeasured.push_back(round->id + ", where NCCL did not name its transports");
      if (used.empty()) continue;
      const bool met = !left_the_node && std::ranges::all_of(used, [&](const std::string& transport) {
        return std::ranges::any_of(limit.wanted,
                                   [&](const std::string& wanted) { return transport_is(transport, wanted); });
      });
      check.observations.push_back({met, 0, join(used, ", "), name_a_few(hosts), "", round, "nccl"});
    }
  }
  std::erase_if(host_used_network, [](const auto& host) { return host.second; });
  if (bounds_network && (!any_used_network || !host_used_network.empty())) {
    check.unmeasured.push_back(
        fmt::format("the network, which no launch{} used",
                    host_used_network.empty() ? "" : " on " + format_host_list(keys_of(host_used_network))));
  }
  for (const auto& wanted : limit.wanted) {
    const auto is_about_it = [&](const LimitObservation& seen) { return seen.found.ends_with(wanted); };
    if (!is_network(wanted) && !is_within_node(wanted) && std::ranges::none_of(check.observations, is_about_it))
      check.unmeasured.push_back(wanted + ", which no launch could use");
  }
  if (bounds_node && !any_had_neighbours)
    check.unmeasured.emplace_back("the links within a node, which no launch used");
  note_skipped_cells(
      limit, cells,
      [&](const Shape& shape) {
        return (bounds_network && shape.nodes > 1) || (bounds_node && shape.max_ranks_on_a_node > 1);
      },
      check);
  return check;
}

}  // namespace launchmatrix
