#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> set_up_causes() {
  using namespace signs;
  return {
      {.id = "launch-failed",
       .symptom = "The launcher exits and no rank has run.",
       .explanation = "The launcher started no rank.",
       .fix = "Read the launcher's own message, and try the same launch with `hostname` as the program.",
       .check = "The same launch fails with `hostname` as the program.",
       .signatures =
           {likely("attempt to run as root | has detected an attempt to run"),
            knock_on(
                likely("unable to create step for job | unable to allocate resources | batch job submission failed")),
            knock_on(likely("unable to reliably start one or more daemons | slurmd could not execve job | application "
                            "launch failed | pyxis: container start failed")),
            knock_on(likely("unrecognized option | unknown option | unrecognized argument & srun | sbatch | mpirun | "
                            "mpiexec | prterun"))}},

      {.id = "program-not-found",
       .symptom = "execve reports \"No such file or directory\", or mpirun cannot find the executable.",
       .explanation = "The program does not exist, or cannot be executed, on the node where a rank started.",
       .fix = "Give its full path, on a file system that every node mounts, and check its execute permission.",
       .check = "`srun ls -l PROGRAM` fails on some node.",
       .signatures = {candidate(0, "@missing-program")}},

      {.id = "runs-folder-not-shared",
       .symptom = "Ranks on some nodes leave no record.",
       .explanation = "A node cannot see the runs folder, where ranks write their records.",
       .fix = "Pass --runs a folder on a file system that every node mounts, not /tmp.",
       .check = "`srun ls -d FOLDER` fails on some node."},

      {.id = "records-late",
       .symptom = "A launch ends well, and the records of some of its ranks are missing or cut short.",
       .explanation = "The file system does not yet show here what the nodes wrote. The nodes are not at fault.",
       .fix = "Continue with --resume. If it happens again, choose another file system with --runs, or on NFS mount it "
              "with a shorter `actimeo`.",
       .check = "A file that `srun touch` creates in the runs folder appears here only after some time."},

      {.id = "session-folder-failed",
       .symptom = "Open MPI says that \"a call to mkdir was unable to create the desired directory\".",
       .explanation =
           "Open MPI cannot create its temporary folder on a node. The disk is full or read-only, or another "
           "mpirun of the same user removed the folder as it ended.",
       .fix = "Point TMPDIR at a local folder with room. Give mpiruns that run at the same time a TMPDIR each.",
       .check = "The message names the folder and the error. With \"No such file or directory\", a second try works.",
       .signatures = {certain("mkdir was unable to create the desired directory"), likely("orte_session_dir failed")}},

      {.id = "not-built-in",
       .symptom = "A suite or memory kind is asked of a worker that lacks it.",
       .explanation = "The worker was built without CUDA or NCCL, and the cell needs it.",
       .fix = "Load the CUDA and NCCL modules and build again in an empty build folder, or use --host and leave out "
              "the nccl suite.",
       .check = "CMake's output says whether it found CUDA and NCCL."},
  };
}

}  // namespace launchmatrix
