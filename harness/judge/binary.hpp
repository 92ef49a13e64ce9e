#pragma once

#include <set>

#include "results/record/finding.hpp"
#include "results/record/machine.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// What a program's ELF file declares. The libraries that it loads are not read.
struct BinaryInfo {
  Strings libraries;
  std::set<int> gpu_code;  ///< architectures with machine code, such as 80
  std::set<int> gpu_ptx;   ///< architectures with PTX, which newer GPUs can compile
};

/// Reads a 64-bit ELF file without running it. For a damaged file or another format, returns what could be read.
BinaryInfo read_binary(const fs::path& file);

/// "Open MPI", "MPICH", "Cray MPICH", or empty.
std::string mpi_of(const BinaryInfo& binary);

/// Warnings where a pass of `worker` says little about `program`: another MPI, or no code for one of `gpus`.
Findings compare_binaries(const std::string& name, const BinaryInfo& program, const BinaryInfo& worker,
                          const std::vector<Gpu>& gpus);

}  // namespace launchmatrix
