#pragma once

#include "harness/plan/planner.hpp"

namespace launchmatrix {

/// A matrix in a Slurm job on the nodes n1, n2 and so on, of which nothing is installed or started.
struct DescribedSite {
  /// Each node has 4 GPUs, and the given number of cores with two threads each.
  DescribedSite(const std::string& matrix_text, const std::vector<int>& cores)
      : matrix(read_matrix(matrix_text, "m.yaml", ".")),
        cells(expand_matrix(matrix, "srun", false)),
        site({}, {}, job_on(cores)) {
    site.stacks()["default"] = {.name = "default",
                                .nodes = site.allocation().nodes,
                                .launchers = {{"srun", {.type = &srun_launcher, .program = "srun", .version = {23, 2}}},
                                              {"mpirun", {.type = &open_mpi_launcher, .program = "mpirun"}}}};
  }

  static Allocation job_on(const std::vector<int>& cores) {
    Allocation job{.kind = Allocation::Kind::slurm, .step_launcher = "srun", .grants_cpus = true, .manages_gpus = true};
    for (const int count : cores) {
      job.nodes.push_back(
          {.name = "n" + std::to_string(job.nodes.size() + 1), .cpus = 2 * count, .cores = count, .gpu_count = 4});
    }
    return job;
  }

  Matrix matrix;
  std::vector<Cell> cells;
  Site site;
  Planner planner{matrix, site};
};

}  // namespace launchmatrix
