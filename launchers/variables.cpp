#include "launchers/variables.hpp"

#include "launchers/shim/protocol.hpp"

namespace launchmatrix {
namespace {

constexpr std::string_view shaping[] = {
    // Options of srun.
    "SLURM_NTASKS*", "SLURM_NPROCS", "SLURM_DISTRIBUTION", "SLURM_DIST_PLANESIZE", "SLURM_GPUS", "SLURM_GPUS_PER_*",
    "SLURM_GPU_*", "SLURM_GRES*", "SLURM_TRES_*", "SLURM_CPUS_PER_*", "SLURM_CPU_BIND*", "SLURM_HINT",
    "SLURM_THREADS_PER_CORE", "SLURM_MEM_BIND*", "SLURM_MEM_PER_*", "SLURM_EXACT", "SLURM_OVERLAP", "SLURM_OVERCOMMIT",
    "SLURM_EXCLUSIVE", "SLURM_MPI_TYPE", "SLURM_KILL_BAD_EXIT", "SLURM_EXPORT_ENV", "SLURM_LABELIO", "SLURM_STD*",
    "SRUN_CPUS_PER_TASK", "SRUN_EXPORT_ENV", "SRUN_INPUT", "SRUN_OUTPUT", "SRUN_ERROR",
    // The identity of an enclosing task, if launchmatrix runs in one.
    "SLURM_PROCID", "SLURM_LOCALID", "PMI_FD", "PMI_JOBID", "PMI_RANK", "PMI_SIZE", "PMIX_RANK", "PMIX_NAMESPACE",
    "PMIX_SERVER_URI*", "OMPI_COMM_WORLD_*", "LAUNCHMATRIX_LOCAL_RANK", "LAUNCHMATRIX_RECORD",
    // Other launchers' mapping and binding.
    "OMPI_MCA_rmaps_*", "OMPI_MCA_hwloc_base_*", "PRTE_MCA_rmaps_*", "PRTE_MCA_hwloc_default_*", "HYDRA_BINDING",
    "HYDRA_MAPPING", "HYDRA_HOST_FILE", "I_MPI_PIN*", "OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES",
    // An inherited host id would deadlock NCCL, and a test or benchmark filter would leave checks out.
    "NCCL_HOSTID", "GTEST_*", "BENCHMARK_*"};

constexpr std::string_view software[] = {
    "PATH",    "LD_LIBRARY_PATH", "LD_PRELOAD", "CUDA_*", "NCCL_*",  "UCX_*", "OMPI_MCA_*", "PRTE_MCA_*",  "PMIX_MCA_*",
    "MPICH_*", "MPIR_CVAR_*",     "MV2_*",      "MVP_*",  "I_MPI_*", "FI_*",  "HUGETLB_*",  "CRAY_CUDA_*", "HWLOC_*"};

}  // namespace

Strings shape_variables(const Environment& environment, const Allocation& allocation) {
  Strings names;
  for (const auto& [name, value] : environment) {
    // Clear the mask only if Slurm manages the GPUs. Elsewhere it is the only record of which GPUs the job holds.
    // Outside a Slurm job, as in a prolog, its variables would make mpirun start steps.
    const bool is_stray = !allocation.is_slurm() && name.starts_with("SLURM") && !name.starts_with("SLURM_CONF");
    if (matches_any(name, shaping) || is_stray || (name == mask_variable && allocation.manages_gpus))
      names.push_back(name);
  }
  return names;
}

Environment software_variables(const Environment& environment) {
  const Secrets secrets(environment);
  Environment kept;
  for (const auto& [name, value] : environment) {
    if (matches_any(name, software) && name != mask_variable && !looks_secret(name)) kept[name] = secrets.hide(value);
  }
  return kept;
}

void keep_mask_on_this_host(const Allocation& allocation, Environment& environment) {
  const auto mask = lookup(environment, mask_variable);
  // Numbers that a user has set may be meant for all hosts.
  if (allocation.kind != Allocation::Kind::host_list || !mask || (allocation.job_id.empty() && !mask->contains('-')))
    return;
  environment[host_mask_variable] = host_name() + "=" + *mask;
  environment.erase(mask_variable);
}

}  // namespace launchmatrix
