#include "harness/run/sweep_options.hpp"

#include <set>

#include "support/error.hpp"
#include "support/host_list.hpp"

namespace launchmatrix {

Sweep sweep_of(const SweepOptions& options) {
  return {.each_node = options.each_node,
          .pairs = options.pairs,
          .listed = hosts_in_option(options.nodelist),
          .duration_s = options.duration.empty() ? 0 : parse_duration(options.duration)};
}

Sweep resumed_sweep(const Sweep& stored, const Sweep& asked) {
  if ((asked.each_node && !stored.each_node) || (asked.pairs && !stored.pairs) ||
      (asked.duration_s != 0 && asked.duration_s != stored.duration_s)) {
    throw InputError(
        "cannot resume with another --each-node, --pairs or --duration. Leave them out, or start a new run.");
  }
  Sweep sweep = stored;
  std::set<std::string> known(stored.listed.begin(), stored.listed.end());
  std::ranges::copy_if(asked.listed, std::back_inserter(sweep.listed),
                       [&](const std::string& name) { return known.insert(name).second; });
  sweep.finished = false;
  return sweep;
}

void choose_swept_cells(Sweep& sweep, const std::vector<Cell>& cells) {
  const auto cells_with = [&](bool asked, const char* option, const char* nodes) {
    Strings ids;
    for (const auto& cell : cells) {
      if (asked && cell[AxisId::nodes] == nodes) ids.push_back(cell.id);
    }
    if (asked && ids.empty()) throw InputError("{} runs the cells with `nodes: {}`, and there is none.", option, nodes);
    return ids;
  };
  sweep.node_cells = cells_with(sweep.each_node, "--each-node", "1");
  sweep.pair_cells = cells_with(sweep.pairs, "--pairs", "2");
}

void require_sweep_fits(const Sweep& sweep, const Site& site, const std::vector<Cell>& cells) {
  if (site.allocation().nodes.size() == 1) return;
  for (const auto& cell : cells) {
    const auto& launcher = site.stacks().find(cell[AxisId::stack])->second.launchers.at(cell[AxisId::launcher]);
    if (sweep.sweeps(cell.id) && !launcher.picks_hosts()) {
      throw InputError("a sweep must choose its nodes, and the template of the launcher {} has no `hosts`.",
                       cell[AxisId::launcher]);
    }
  }
}

}  // namespace launchmatrix
