#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> harmless_causes() {
  using namespace signs;
  return {
      {.id = "harmless-openfabrics-warning",
       .symptom = "Open MPI warns about initializing an OpenFabrics device.",
       .explanation = "This warning is harmless by itself. It comes from Open MPI's old openib component, which is not "
                      "needed where UCX drives the network.",
       .fix = "Nothing is needed. OMPI_MCA_btl=^openib silences it.",
       .signatures = {harmless(
                          "error initializing an openfabrics device | no preset parameters were found for the device"),
                      harmless("no openfabrics connection schemes reported | infiniband ports on a device")}},

      {.id = "harmless-nccl-plugin-probe",
       .symptom = "NCCL says that it found no network, tuner or profiler plugin.",
       .explanation = "This message is harmless where NCCL's built-in InfiniBand or socket support is wanted. NCCL "
                      "looks for optional plugins at every start.",
       .fix = "Nothing is needed, except on Slingshot and EFA, where full speed takes the aws-ofi-nccl plugin.",
       .signatures = {harmless("net/plugin | tuner/plugin | profiler/plugin & no plugin found | could not find | "
                               "plugin load | failed to find & nccl info | libnccl & !nccl warn")}},

      {.id = "harmless-all-gpus-visible",
       .symptom = "The program warns that each rank can see several GPUs.",
       .explanation = "This warning is harmless as long as each rank selects its own GPU. Seeing the others is what "
                      "lets ranks use peer access.",
       .fix = "Nothing is needed. `launchmatrix check -- LAUNCH` shows where the ranks land.",
       .signatures = {harmless("multiple gpus are visible to each mpi rank")}},

      {.id = "harmless-mps-start-up",
       .symptom = "The MPS log says that credentials are not valid or the server is not ready.",
       .explanation =
           "These lines are harmless. The MPS daemon writes them while it starts a server for its first client.",
       .fix = "Nothing is needed.",
       .signatures = {harmless("user did not send valid credentials | push client to pending list")}},

      {.id = "harmless-mpi-component-warning",
       .symptom = "Open MPI complains about a component, a TCP interface or cuMemHostRegister, and carries on.",
       .explanation = "This message is harmless if the job goes on. Open MPI tried an optional component or "
                      "optimisation and does without it.",
       .fix = "Nothing is needed.",
       .signatures =
           {harmless("cumemhostregister & !<ucx> | nccl warn"),
            harmless(
                "btl_tcp | btl: tcp & !btl_tcp_if | @peer-lost | @connect-failed & !~@exited | @aborted | @segfault"),
            harmless("mca_base_component_repository_open | unable to open mca_ & ignored")}},

      {.id = "harmless-peer-access-enabled",
       .symptom = "CUDA error 704, peer access is already enabled.",
       .explanation = "This error is harmless if the program goes on: the access that it asked for is already there.",
       .fix = "Nothing is needed. The program can clear it with cudaGetLastError.",
       .signatures = {harmless("@cuda704")}},
  };
}

}  // namespace launchmatrix
