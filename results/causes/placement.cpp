#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> placement_causes() {
  using namespace signs;
  return {
      {.id = "task-count-mismatch",
       .symptom = "The job has other numbers of ranks, or of ranks per node, than the command line says.",
       .explanation = "The launcher started a different number of ranks, or spread them differently, than was asked. "
                      "Inherited variables such as SLURM_NTASKS can outrank a step's own flags.",
       .fix = "Give -N, -n and --ntasks-per-node together, and unset SLURM_NTASKS and SLURM_NPROCS first.",
       .check = "`srun -l hostname` with the same flags shows where the ranks land.",
       .signatures = {warning(likely("can't honor --ntasks-per-node"))}},

      {.id = "ranks-share-one-gpu",
       .symptom = "NCCL reports a duplicate GPU, or one GPU is crowded while others idle.",
       .explanation = "Several ranks ended up on the same GPU. NCCL refuses that, with or without MPS, unless "
                      "NCCL_MULTI_RANK_GPU_ENABLE=1 (2.30 and later), and other "
                      "programs slow down.",
       .fix = "Start at most one rank per GPU, request them with --gpus-per-node, and have each rank select the device "
              "of its local rank.",
       .check =
           "`nvidia-smi --query-compute-apps=pid,gpu_uuid --format=csv` while the job runs shows two PIDs on one UUID.",
       .signatures = {certain("@nccl-duplicate & !~@mig-device"), candidate(1, "@nccl-duplicate"),
                      knock_on(candidate(1, "@nccl-usage")),
                      warning(likely(
                          "more mpi processes than the number of gpus | more mpi ranks than the number of gpus"))}},

      {.id = "local-rank-exceeds-visible-gpus",
       .symptom = "CUDA error 101, invalid device ordinal, usually in every rank of a node but the first.",
       .explanation = "A rank asked for a device number that it cannot see. With per-task binding each rank has only "
                      "device 0, whatever its local rank.",
       .fix = "Use --gpus-per-node or --gpu-bind=none so that ranks see all of the job's GPUs, or select local rank "
              "modulo device count.",
       .check = "`srun -l nvidia-smi -L` with the same flags lists fewer GPUs per rank than the node has ranks.",
       .signatures = {candidate(0, "@cuda101"), likely("invalid number of gpus & requested but only"),
                      likely("but your machine only has & gpu"), likely("device 0 device num_gpus")}},

      {.id = "no-gpu-in-step",
       .symptom = "CUDA error 100, no CUDA-capable device, or a framework that finds no GPU.",
       .explanation = "The step was given no GPU, or runs on a node that has none.",
       .fix = "Request GPUs with --gres=gpu:N on a GPU partition, and pass --nv or --gpus to a container. To run a "
              "CUDA build of MPICH without GPUs, set MPIR_CVAR_ENABLE_GPU=0.",
       .check = "`srun nvidia-smi -L` with the same flags lists no GPU.",
       .signatures = {candidate(0, "@cuda100 | @no-gpu"), candidate(1, "@no-driver")}},

      {.id = "gpu-missing",
       .symptom = "A node shows fewer GPUs than Slurm or its twins say it has.",
       .explanation = "The node has fewer usable GPUs than it should.",
       .fix = "Leave the node out with --exclude, and send its administrators the output of `nvidia-smi -L` and `dmesg "
              "| grep NVRM`.",
       .check = "Compare `nvidia-smi -L` on the node with the Gres line of `scontrol show node`.",
       .signatures = {certain("gres/gpu count reported lower than configured | gres/gpu count too low"),
                      candidate(2, "no devices were found")}},

      {.id = "mask-invalid",
       .symptom = "CUDA finds no device, or too few, although nvidia-smi lists them.",
       .explanation = "CUDA_VISIBLE_DEVICES is empty, repeats a GPU or names one that is absent, or the variable's "
                      "name is misspelt. CUDA drops a bad entry and all that follow it.",
       .fix = "Unset CUDA_VISIBLE_DEVICES, or list each GPU once, by UUID or by its index among the GPUs that the rank "
              "was given.",
       .check =
           "`srun -l sh -c 'printenv CUDA_VISIBLE_DEVICES; nvidia-smi -L'` shows a mask that does not fit the list.",
       .signatures =
           {candidate(1, "@cuda100 | @no-gpu"), candidate(2, "@cuda101 | @cuda999"),
            likely("cuda_visible_devices is set to empty | cuda_visible_devices contains duplicate | invalid "
                   "cuda_visible_devices"),
            candidate(-1, "@cuda101 & @first-cuda-call"),
            warning(likely(
                "cuda_set_visible_devices | cuda_visible_device> | cuda_visable_devices | cuda_visible_divices"))}},

      {.id = "mask-overridden",
       .symptom = "Ranks see other GPUs than the CUDA_VISIBLE_DEVICES that was exported.",
       .explanation =
           "The launcher replaced or removed the CUDA_VISIBLE_DEVICES that was set before it. srun does so silently.",
       .fix = "Set it inside the step, as in `srun env CUDA_VISIBLE_DEVICES=0,2 PROGRAM`, or choose GPUs with "
              "--gpu-bind=map_gpu:LIST.",
       .check = "`srun -l printenv CUDA_VISIBLE_DEVICES` prints another value than you set."},

      {.id = "env-not-forwarded",
       .symptom = "The job works on one node and fails, or behaves differently, on the others.",
       .explanation = "A variable that was set at launch did not reach every rank. Open MPI passes most variables only "
                      "to the ranks on its own node.",
       .fix = "Forward it: -x NAME for Open MPI, -genvall for Hydra, --export=ALL for srun.",
       .check = "Launch `printenv NAME` the same way, with PATH, LD_LIBRARY_PATH or the variable in question: some "
                "ranks lack it.",
       .signatures = {candidate(1, "@missing-library"), candidate(1, "@missing-program"),
                      likely("<orted | <prted | hydra_pmi_proxy & command not found | no such file | error while "
                             "loading shared libraries")}},

      {.id = "device-order-mismatch",
       .symptom = "Work lands on another GPU than the one that nvidia-smi gives that number.",
       .explanation = "CUDA numbers GPUs fastest first, while nvidia-smi and Slurm number them by PCI address, and "
                      "here the two differ.",
       .fix = "Export CUDA_DEVICE_ORDER=PCI_BUS_ID, or name GPUs by UUID.",
       .check = "Compare the UUID of the program's device 0 with the first line of `nvidia-smi -L`.",
       .signatures = {warning(likely("cuda_device_order & different devices in the system | make sure to set"))}},

      {.id = "gpu-bind-unsatisfied",
       .symptom = "Slurm prints an error about a bind request and carries on.",
       .explanation =
           "Slurm could not honour the GPU binding and chose another GPU, often the same one for several ranks.",
       .fix = "Use --gpu-bind=per_task:1 or --gpu-bind=none, request enough GPUs for every task, and keep map_gpu "
              "indices within the step's own.",
       .check = "Add `verbose,` to --gpu-bind to print each task's GPUs.",
       .signatures =
           {certain(
                "does not specify any devices within the allocation | binding to the first device in the allocation"),
            certain("not enough gpus to bind | not enough gres to bind | not enough gres/gpu to bind")}},

      {.id = "gpu-outside-job",
       .symptom = "A rank can use GPUs that were not allocated to its job.",
       .explanation = "The launcher left a rank able to land on a GPU that its job does not hold. Without "
                      "ConstrainDevices, nothing but the mask keeps it off other jobs' GPUs.",
       .fix = "Request GPUs with --gpus-per-node and drop --gpu-bind=none, or take whole nodes with --exclusive. "
              "Administrators can set ConstrainDevices=yes in cgroup.conf.",
       .check = "`srun -l printenv CUDA_VISIBLE_DEVICES` prints nothing while `srun nvidia-smi -L` lists more GPUs "
                "than the job holds."},

      {.id = "gpu-oversubscribed",
       .symptom = "A multi-GPU library is slow, runs out of memory or returns NaN only under MPI.",
       .explanation = "Several ranks drive the same set of GPUs. Libraries that use every visible GPU then compete for "
                      "memory and time.",
       .fix = "Start one rank per node, or give each rank its own GPUs with --gpus-per-task or a per-rank "
              "CUDA_VISIBLE_DEVICES.",
       .check = "`nvidia-smi` while the job runs lists each rank's PID under every GPU."},

      {.id = "gpu-far-from-cpu",
       .symptom = "Copies between host and GPU are slower in some ranks than in others.",
       .explanation =
           "A rank's cores are on another NUMA node than its GPU, so its traffic crosses the link between sockets.",
       .fix = "Use --cpu-bind=cores with --gpu-bind=closest, or order the GPUs to match the cores.",
       .check = "Compare the CPU Affinity column of `nvidia-smi topo -m` with each rank's `taskset -cp $$`."},

      {.id = "cpu-binding-one-core",
       .symptom = "Threads give no speed-up, or small NCCL messages take milliseconds.",
       .explanation = "A rank is bound to fewer cores than its threads need. NCCL's helper thread counts, and Open MPI "
                      "binds each rank of a small job to one core.",
       .fix = "Give each rank more cores: -c N for srun; --map-by slot:PE=N or --bind-to none for Open MPI.",
       .check = "Launch `grep Cpus_allowed_list /proc/self/status` the same way.",
       .signatures = {warning(likely("only one worker thread | restricted the available resources to only one")),
                      warning(likely("suggested max number of worker in current system is 1")),
                      warning(likely("mpi ranks detected & but only & cores available")),
                      warning(likely("cannot form a team with | oversubscribing the available & thread | cores"))}},

      {.id = "cpu-bind-unsatisfied",
       .symptom = "The launcher refuses the CPU binding, or ranks run on other cores than asked.",
       .explanation = "The ranks were not bound to CPUs as asked. The binding may not fit the cores that the step "
                      "holds, or the site may have no affinity plugin.",
       .fix = "Keep tasks per node times -c within the node's cores and unset SLURM_CPU_BIND, or use --cpu-bind=none "
              "(Open MPI: --bind-to none). Slurm binds only if the site has task/affinity among its TaskPlugin.",
       .check = "`scontrol show config | grep TaskPlugin` should name task/affinity; --cpu-bind=verbose prints each "
                "task's mask.",
       .signatures = {candidate(1, "@cpu-bind-refused"), certain("unable to layout tasks on given cpus"),
                      likely("task_g_set_affinity | task_p_pre_launch & invalid argument | failed"),
                      likely("a request was made to bind | hwloc_set_cpubind returned & !memory")}},

      {.id = "cpu-overlap",
       .symptom = "Ranks or concurrent jobs each get a fraction of a core.",
       .explanation = "Bound ranks, or jobs that run at the same time, share cores. Each mpirun starts binding from "
                      "core 0 and knows nothing of the others.",
       .fix =
           "Give each launch its own cores with `srun --exact -c N` or `mpirun --cpu-set LIST`, or use --bind-to none.",
       .check = "`ps -eLo psr,pid,comm` while the jobs run shows two ranks on one core."},
  };
}

}  // namespace launchmatrix
