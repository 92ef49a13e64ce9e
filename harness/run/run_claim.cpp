#include "harness/run/run_claim.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <random>

#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

constexpr const char* claim_prefix = ".claim-";
/// A claim that is not touched for this long is stale. Its holder touches it every second.
constexpr double abandoned_after_s = 15;
/// This many touches prove a live holder. A janitor that empties a claim touches it too, but only briefly.
constexpr int touches_of_live_claim = 3;

std::vector<fs::path> claims_on(const fs::path& run) {
  std::vector<fs::path> claims;
  std::ranges::copy_if(fs::directory_iterator(run), std::back_inserter(claims),
                       [](const fs::path& path) { return path.filename().string().starts_with(claim_prefix); });
  return claims;
}

/// The claim's modification time, or nothing if it is gone. It is opened so that NFS does not answer from its cache.
std::optional<std::pair<long, long>> last_touch(const fs::path& claim) {
  const Fd folder(::open(claim.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if ((folder ? ::fstat(folder.get(), &status) : ::stat(claim.c_str(), &status)) != 0) return std::nullopt;
  return std::pair(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/// Waits until `claim` is gone, or removes it once it is stale. Throws InputError if its holder is alive. Only changes
/// of its modification time count, since the nodes' clocks may differ.
void wait_for_stale_claim(const fs::path& claim) {
  auto seen = last_touch(claim);
  int touches = 0;
  for (auto deadline = seconds_from_now(abandoned_after_s); seen && Clock::now() < deadline;) {
    throw_if_interrupted(0.1);
    const auto now = last_touch(claim);
    if (std::exchange(seen, now) == now) continue;
    if (now && ++touches == touches_of_live_claim) {
      throw InputError("{} is in use by another launchmatrix. Wait for it to end, or stop it.",
                       claim.parent_path().string());
    }
    deadline = seconds_from_now(abandoned_after_s);
  }
  if (seen) fs::remove_all(claim);
}

}  // namespace

RunClaim::RunClaim(const fs::path& shim, RunFolder& folder) {
  make_runs_folder(folder.path());
  while (true) {
    for (const auto& other : claims_on(folder.path())) wait_for_stale_claim(other);
    claim_.emplace(shim, folder.path(), claim_prefix);
    if (claims_on(folder.path()).size() == 1) break;
    // If two processes claim at once, at least one sees the other's claim, and retries after a random delay.
    claim_.reset();
    throw_if_interrupted(std::random_device()() % 200 / 1000.0);
  }
  folder.write_through(claim_->path);
  heartbeat_ = std::async(std::launch::async, [this, released = release_.get_future()] {
    while (released.wait_for(std::chrono::seconds(1)) == std::future_status::timeout)
      ::utimensat(AT_FDCWD, claim_->path.c_str(), nullptr, 0);
  });
}

}  // namespace launchmatrix
