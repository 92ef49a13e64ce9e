#pragma once

#include <string_view>

namespace launchmatrix {

/// Who a log line is from or about. Either part is empty where the line does not say.
struct LineOrigin {
  std::string_view host;
  std::string_view ranks;  ///< as written: "3" or "0-3,8"
};

/// Reads the labels of srun, mpirun, torchrun, NCCL, UCX, Open MPI and Cray MPICH.
LineOrigin line_origin(std::string_view line);

}  // namespace launchmatrix
