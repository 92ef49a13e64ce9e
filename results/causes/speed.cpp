#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> speed_causes() {
  return {
      {.id = "below-limit",
       .symptom = "A figure misses the limit that the matrix sets.",
       .explanation = "The measured figure is worse than its stated limit.",
       .fix = "Check the cell's CPU binding, MPS setting and transport against a cell that meets the limit, and that "
              "the limit suits this hardware.",
       .check = "`launchmatrix compare RUN --by AXIS` shows which choice costs the time."},

      {.id = "slower-than-baseline",
       .symptom = "A figure is worse than in the accepted run or on earlier nights.",
       .explanation = "The figure is worse than its baseline by more than the noise of the two.",
       .fix =
           "Look for a changed driver, library or setting. If the change is intended, run `launchmatrix accept RUN`.",
       .check = "`launchmatrix compare OLD_RUN NEW_RUN` puts the two side by side."},

      {.id = "slow-node",
       .symptom = "One node is slower than its twins.",
       .explanation = "This node is slower than the others at the same work.",
       .fix = "Look for throttling, a narrowed PCIe link or stray processes, and leave the node out with --exclude "
              "meanwhile.",
       .check = "Run `nvidia-smi -q -d PERFORMANCE,CLOCK` and `top` on the node."},

      {.id = "slow-link",
       .symptom = "One pair of nodes or GPUs is slower than the other pairs.",
       .explanation = "This link is slower than the others of its kind.",
       .fix = "Report the pair, and have its cable, port and error counters checked.",
       .check = "`ibstat` and `nvidia-smi nvlink -s` at both ends show the rate of each link."},
  };
}

}  // namespace launchmatrix
