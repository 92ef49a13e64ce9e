#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> symptom_causes() {
  using namespace signs;
  return {
      {.id = "wrong-result",
       .symptom = "Data arrives, but is wrong or NaN.",
       .explanation = "The data did not verify, and nothing more specific is known.",
       .fix = "Repeat it on other GPUs and nodes, and with peer access off (NCCL_P2P_DISABLE=1). Report a fault that "
              "stays with one GPU or link.",
       .check = "`launchmatrix run --each-node` verifies the data on every node.",
       .signatures = {knock_on(likely("out of bounds values & failed"))}},

      {.id = "hang",
       .symptom = "Ranks stop making progress until a timeout ends them.",
       .explanation = "The ranks stopped making progress, and nothing more specific is known. One that is late, dead "
                      "or in another call keeps all the others waiting.",
       .fix = "Find the rank that the others wait for: run with NCCL_DEBUG=INFO, and take `gdb -p PID -batch -ex bt` "
              "of each.",
       .check = "`launchmatrix check -- LAUNCH` shows whether the launch hangs without your program.",
       .signatures = {knock_on(candidate(0, "@collective-timeout"))}},

      {.id = "crash",
       .symptom = "A rank dies of a signal, aborts or exits with an error.",
       .explanation = "A process died, and nothing more specific is known.",
       .fix = "Read the output of the first rank that died. Run it again with `ulimit -c unlimited` and "
              "NCCL_DEBUG=WARN, or under compute-sanitizer.",
       .check = "`launchmatrix check -- LAUNCH` shows whether the launch fails without your program.",
       .signatures = {knock_on(candidate(0, "@segfault | @bus-error | @illegal-instruction")),
                      knock_on(candidate(0, "@cuda700 | @cuda710 | @cuda719")),
                      knock_on(candidate(1, "@nccl-connect & @connect-failed")),
                      ending(candidate(0, "@aborted | @killed | @peer-lost")),
                      ending(candidate(0, "assertion & failed$")),
                      ending(candidate(0, "@exited & !exit code 0 | with code 0")),
                      ending(candidate(0, "<aborted> | <killed> | <terminated> & @shell-report"))}},

      {.id = "incomplete-results",
       .symptom = "A launch ends quietly with checks or sizes missing.",
       .explanation = "A rank exited, or its record was cut short, before all planned checks and sizes were reported.",
       .fix = "Read the launch's log. Check that the worker is from this build, that no wrapper ends it early, and "
              "that the runs folder has space.",
       .check = "Run the launch's saved script by hand."},

      {.id = "program-failed",
       .symptom = "A site's own program does not pass.",
       .explanation = "The program exited with an error, did not print its success text, or printed its failure text.",
       .fix = "Read its output in the launch's folder, and check the suite's `success`, `failure` and `output` keys.",
       .check = "`launchmatrix explain OUTPUT` looks for a known cause."},

      {.id = "unkillable-rank",
       .symptom = "A rank outlives SIGKILL.",
       .explanation =
           "A rank could not be killed, which usually means that it is stuck in a driver or file system call.",
       .fix = "Leave the node out with --exclude and report it. It may need a reboot.",
       .check = "`ps -eo pid,stat,wchan,comm` on the node shows the process in state D.",
       .signatures = {knock_on(likely("not ending with signals | unkillable step | kill task failed"))}},
  };
}

}  // namespace launchmatrix
