#include "harness/execution/transient_folder.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/process.hpp"

namespace launchmatrix {

TransientFolder::TransientFolder(const fs::path& shim, const fs::path& parent, const std::string& prefix)
    : path(parent / (prefix + random_token())) {
  Pipe lifeline;
  const Fd nowhere = open_file("/dev/null", O_WRONLY);
  // The janitor comes first, so that the folder is never without one.
  janitor_ = spawn({.argv = {shim.string(), "janitor", "--attempt=" + path.string()},
                    .environment = current_environment(),
                    .descriptors = {lifeline.read.get(), nowhere.get(), nowhere.get(), -1},
                    .own_session = true});
  lifeline_ = std::move(lifeline.write);
  try {
    make_private_folder(path);
  } catch (const std::system_error&) {
    dismiss_janitor();
    throw;
  }
}

TransientFolder::~TransientFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
  dismiss_janitor();
}

void TransientFolder::dismiss_janitor() const {
  ::kill(janitor_, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(janitor_, nullptr, 0));
}

}  // namespace launchmatrix
