#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> mps_causes() {
  using namespace signs;
  return {
      {.id = "mps-not-active",
       .symptom = "Ranks that share a GPU are as slow with MPS as without.",
       .explanation = "The ranks' use of MPS is not what was asked. A process that finds no daemon runs without MPS "
                      "silently, and one that finds a site's daemon joins it.",
       .fix = "Start `nvidia-cuda-mps-control -d` on every node first, and export the same CUDA_MPS_PIPE_DIRECTORY to "
              "it and the ranks. To stay out of MPS, point that variable at an empty folder.",
       .check =
           "`echo get_server_list | nvidia-cuda-mps-control` while the job runs prints a PID only if MPS is in use."},

      {.id = "mps-daemon-unreachable",
       .symptom = "CUDA error 805, or the control program cannot find its daemon.",
       .explanation = "No working MPS daemon answers at the pipe directory. It is not installed, not running, or "
                      "outside this container, or its server could not start.",
       .fix = "Start `nvidia-cuda-mps-control -d` on each node, in the ranks' container and with their "
              "CUDA_MPS_PIPE_DIRECTORY. To run without MPS, point that variable at an empty folder.",
       .check = "Run `echo get_server_list | nvidia-cuda-mps-control` where the ranks run. If it answers, read "
                "server.log in CUDA_MPS_LOG_DIRECTORY.",
       .signatures = {likely("@cuda805"),
                      knock_on(likely("cannot find mps control daemon | cannot send command to mps control daemon")),
                      likely("nvidia-cuda-mps-control & command not found | not found | no such file"),
                      candidate(2, "@cuda46")}},

      {.id = "mps-server-failed",
       .symptom = "CUDA error 806 or 807, or server.log ends in a failure.",
       .explanation = "The MPS server did not start, is recovering from a client's fault, or belongs to another user.",
       .fix = "End the remaining clients, run `echo quit | nvidia-cuda-mps-control`, and start a new daemon with a "
              "pipe directory of your own.",
       .check = "Read control.log and server.log in CUDA_MPS_LOG_DIRECTORY (by default /var/log/nvidia-mps).",
       .signatures = {likely("@cuda806 | @cuda807"),
                      likely("failed to start | exited with status 1 & <control> | <server> | <other> & ~@mps-log"),
                      likely("server encountered a fatal exception | encountered a fatal gpu error & ~@mps-log"),
                      warning(likely("an instance of this daemon is already running"))}},

      {.id = "mps-client-limit",
       .symptom = "CUDA error 808 or 809 once enough ranks share a GPU.",
       .explanation = "The MPS server has run out of client slots or hardware connections. A GPU takes about 48 "
                      "clients, and fewer with more connections each.",
       .fix = "Put fewer ranks on each GPU, and unset or lower CUDA_DEVICE_MAX_CONNECTIONS.",
       .check = "`echo get_client_list SERVER_PID | nvidia-cuda-mps-control` lists the clients.",
       .signatures = {certain("@cuda808 | @cuda809")}},

      {.id = "mps-profiler-conflict",
       .symptom = "The profiler refuses to start, or the program fails only when profiled under MPS.",
       .explanation = "This profiler, or this version of it, does not work with MPS clients.",
       .fix = "Profile with MPS off (CUDA_MPS_PIPE_DIRECTORY set to an empty folder, or CRAY_CUDA_MPS=0), or use a "
              "release that supports MPS.",
       .check = "The same launch passes without the profiler, and with the profiler once MPS is off.",
       .signatures = {certain("profiling is not supported with multi-process"),
                      likely("profil | cupti | nsight | craypat | nvprof | ==error== & <mps> | multi-process serv & "
                             "not supported | not compatible | incompatible | unsupported | cannot be used")}},
  };
}

}  // namespace launchmatrix
