#include "results/acceptance/limit_checks.hpp"
#include "results/acceptance/parts.hpp"
#include "results/speed.hpp"

namespace launchmatrix {
namespace {

bool is_network(const std::string& transport) { return to_lower(transport).starts_with("net"); }
bool is_within_node(const std::string& transport) {
  return transport.starts_with("P2P") || transport.starts_with("SHM");
}

/// Part by part, so that NET/IB covers NET/IB/GDRDMA and a plugin's NET/IBext_v8.
bool transport_is(const std::string& used, const std::string& wanted) {
  const auto parts = split(to_lower(used), '/');
  const auto starts = split(to_lower(wanted), '/');
  return starts.size() <= parts.size() &&
         std::equal(starts.begin(), starts.end(), parts.begin(),
                    [](const std::string& start, const std::string& part) { return part.starts_with(start); });
}

}  // namespace

LimitCheck check_transport(const Limit& limit, const SelectedCells& cells) {
  LimitCheck check;
  const bool bounds_network = std::ranges::any_of(limit.wanted, is_network);
  const bool bounds_node = std::ranges::any_of(limit.wanted, is_within_node);
  for (const Rounds* rounds : cells) {
    for (const CellRecord* round : *rounds) {
      const auto* result = find_result(*round, "nccl");
      if (result == nullptr || !passed_with_peers(*result)) continue;
      const auto hosts = hosts_of(*round);
      const bool has_neighbours =
          round->ranks.size() > hosts.size() && lookup(round->axes, "nccl_transport") != "network";
      const bool stayed_within = std::ranges::any_of(result->labels, is_within_node);
      // Neighbours that NCCL joined by the network alone have missed what was demanded within a node.
      const bool left_the_node = bounds_node && has_neighbours && !stayed_within;
      Strings used;
      std::ranges::copy_if(result->labels, std::back_inserter(used), [&](const std::string& label) {
        return is_network(label) ? bounds_network || left_the_node : bounds_node && is_within_node(label);
      });
      if (!stayed_within && std::ranges::none_of(result->labels, is_network))
        check.unmeasured.push_back(round->id + ", where NCCL did not name its transports");
      if (used.empty()) continue;
      const bool met = !left_the_node && std::ranges::all_of(used, [&](const std::string& transport) {
        return std::ranges::any_of(limit.wanted,
                                   [&](const std::string& wanted) { return transport_is(transport, wanted); });
      });
      check.observations.push_back({met, 0, join(used, ", "), name_a_few(hosts), "", round, "nccl"});
    }
  }
  return check;
}

}  // namespace launchmatrix
