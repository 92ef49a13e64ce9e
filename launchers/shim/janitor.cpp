#include <unistd.h>

#include <thread>

#include "launchers/shim/modes.hpp"
#include "launchers/shim/supervisor.hpp"

namespace launchmatrix {

int remove_folders(std::vector<fs::path> folders) {
  const auto removed = [](const fs::path& folder) {
    std::error_code error;
    fs::remove_all(folder, error);
    return !error;
  };
  // Retry: ranks may still be adding files, and NFS cannot remove files that are open.
  constexpr double removal_timeout_s = 60;
  for (const auto deadline = seconds_from_now(removal_timeout_s); Clock::now() < deadline;) {
    std::erase_if(folders, removed);
    if (folders.empty()) return 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return 1;
}

int run_janitor() {
  const Supervisor deaf_to_signals;
  const Fd lifeline(STDIN_FILENO);
  std::vector<fs::path> folders;
  for (auto folder = read_some(lifeline); !folder.empty(); folder = read_some(lifeline)) folders.emplace_back(folder);
  return remove_folders({folders.rbegin(), folders.rend()});  // newest first: older ones are usually gone
}

}  // namespace launchmatrix
