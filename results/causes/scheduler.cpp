#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> scheduler_causes() {
  using namespace signs;
  return {
      {.id = "invalid-gres",
       .symptom = "Slurm refuses the job or step over its generic resources (GRES) or node configuration.",
       .explanation = "The GPU request cannot be met: the nodes or the enclosing job do not have that type or number.",
       .fix = "Ask for a type and count that `sinfo -o '%P %G'` lists, and in a step for no more than its job holds.",
       .check = "Compare the request with `sinfo -o '%P %G'` and `scontrol show job $SLURM_JOB_ID | grep -i -e gres -e "
                "tres`.",
       .signatures = {likely("@bad-gres & !unable to create step"), candidate(0, "@bad-gres"),
                      candidate(0, "requested node configuration is not available"),
                      likely("step requested gres & more than the job"),
                      likely("invalid --gpu-bind argument | invalid --tres-bind")}},

      {.id = "conflicting-slurm-options",
       .symptom = "srun or sbatch stops with \"mutually exclusive\".",
       .explanation =
           "Two Slurm options exclude each other. One of them may come from a SLURM_* variable that the job exported.",
       .fix = "Drop one of the two that the message names, or unset its variable before srun.",
       .check = "`env | grep ^SLURM_` just before srun shows the options that it inherits.",
       .signatures = {certain("mutually exclusive & srun | sbatch | salloc | slurm_"),
                      certain("set by two different environment variables"),
                      likely("srun: | sbatch: | salloc: & error | fatal & cannot be used with | incompatible with | "
                             "can not be used with & gpu | tres | hint")}},

      {.id = "nested-step-inherits-settings",
       .symptom = "A step or job fails only when it is started from inside another job.",
       .explanation =
           "srun reads SLURM_* variables as options, so those of an outer job or step changed this one's request.",
       .fix = "Submit from a login shell, or first unset the inherited variables, such as SLURM_GPUS, "
              "SLURM_GPUS_PER_TASK, SLURM_TRES_PER_TASK, SLURM_NTASKS and SLURM_CPU_BIND.",
       .check = "`env | grep ^SLURM_` just before srun shows values that this job did not ask for.",
       .signatures = {candidate(1, "@bad-gres"), candidate(1, "@step-too-large"), candidate(0, "@cpu-bind-refused"),
                      candidate(1, "requested node configuration is not available & unable to create step"),
                      likely("unrecognized --cpu-bind argument & corescores | threadsthreads | quiet")}},

      {.id = "step-resources-busy",
       .symptom = "srun waits, repeating that step creation is disabled.",
       .explanation = "Another step of the same job holds the CPUs, memory or GPUs that this one needs.",
       .fix = "Give concurrent steps --exact with their own -c, --mem and --gres, or let them share with --overlap.",
       .check = "`squeue -s -j JOB` lists the steps that are running.",
       .signatures =
           {certain("unable to create step & nodes are busy"),
            likely("step creation temporarily disabled | step creation still disabled & !~step created for & !prolog"),
            warning(likely("step creation temporarily disabled | step creation still disabled & !prolog"))}},

      {.id = "step-exceeds-allocation",
       .symptom = "srun says that more processors or memory were requested than permitted.",
       .explanation = "The step asks for more nodes, CPUs or memory than its job holds.",
       .fix = "Make the step's -N, -n, -c and --mem fit the allocation, or enlarge the allocation.",
       .check = "Compare the srun line with `scontrol show job $SLURM_JOB_ID`.",
       .signatures = {candidate(0, "@step-too-large"),
                      candidate(2, "requested node configuration is not available & unable to create step")}},

      {.id = "step-short-of-resources",
       .symptom = "A step has fewer CPUs or GPUs than its srun line asks for, although its job holds them.",
       .explanation = "Slurm gave the step less than it asked for. Before 26.05.3 it does so for steps with --overlap, "
                      "and where the job's cores are not on the sockets of its GPUs. The node is not at fault.",
       .fix = "Ask for whole nodes with --exclusive, and run the step without --overlap.",
       .check = "Compare SLURM_CPUS_ON_NODE and CUDA_VISIBLE_DEVICES in the step with `scontrol -d show job "
                "$SLURM_JOB_ID`."},

      {.id = "step-limit",
       .symptom = "srun says \"Step limit reached for this job\".",
       .explanation = "The job has started as many steps as Slurm's MaxStepCount allows.",
       .fix = "Continue in a new job. For launchmatrix, that is `launchmatrix submit --resume RUN`.",
       .check = "`scontrol show config | grep MaxStepCount` gives the limit.",
       .signatures = {certain("step limit reached for this job")}},

      {.id = "controller-unreachable",
       .symptom = "srun cannot confirm the allocation or create a step, and reports a socket that timed out.",
       .explanation = "Slurm's controller did not answer. The nodes are not at fault.",
       .fix = "Try again when `scontrol ping` shows the controller as up.",
       .check = "The controller's log has a gap, a restart or a backlog at that time.",
       .signatures = {likely("unable to contact slurm controller"),
                      likely("unable to confirm allocation | unable to create step & socket timed out | zero bytes "
                             "were transmitted | connection refused")}},

      {.id = "uneven-gpus-under-mpirun",
       .symptom =
           "Open MPI 5 stops with \"Slurm version Major: 0\", or cannot start its daemons, in a job made with --gpus.",
       .explanation = "mpirun starts its daemons as one step, which inherits the job's total of GPUs and cannot be "
                      "placed on fewer nodes.",
       .fix = "Make the job with --gpus-per-node or --gres, or launch with srun.",
       .check = "`scontrol -d show job $SLURM_JOB_ID` shows other numbers of GPUs on the nodes.",
       .signatures = {candidate(0, "slurm version major: 0")}},

      {.id = "time-limit",
       .symptom = "The job is cancelled \"due to time limit\".",
       .explanation = "The job or step ran out of time. If its output stopped long before, it was hanging.",
       .fix = "Raise --time, or write checkpoints and restart from them.",
       .check = "Compare the time of the last output with the end in `sacct -j JOB -o Elapsed,Timelimit,End`.",
       .signatures = {knock_on(certain(
                          "due to time limit | job killed: walltime | term_runlimit | has exceeded its time limit")),
                      knock_on(certain("job.exception & type=timeout"))}},

      {.id = "job-cancelled",
       .symptom = "The job is cancelled, with no error of its own before that.",
       .explanation = "The job was ended from outside: by scancel, by preemption or because a node failed.",
       .fix = "Submit it again. Add --requeue where jobs can be preempted, and leave out a failed node with --exclude.",
       .check = "`sacct -j JOB -o State%30,NodeList` says who or what ended it.",
       .signatures = {knock_on(certain("due to preemption | due to node failure | due to job requeue & cancelled")),
                      ending(likely("slurmstepd: error: *** job | error: *** job & cancelled at"))}},
  };
}

}  // namespace launchmatrix
