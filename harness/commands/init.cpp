#include <fmt/format.h>

#include "harness/commands/commands.hpp"

namespace launchmatrix {

int init_command(const MatrixOptions& options) {
  Site site(options.site, current_environment());
  fmt::print("{}", fitted_matrix(site, options.host));
  if (!options.host && site.stacks().at("default").nodes.front().gpu_count == 0) {
    fmt::print(stderr,
               "No GPU was found here, so this matrix assumes one. `init --host` prints one for host memory.\n");
  }
  return 0;
}

}  // namespace launchmatrix
