#include "suites/worker/job_barrier.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/error.hpp"

namespace launchmatrix {
namespace {

constexpr std::uint64_t job_has_left = ~std::uint64_t{0};
/// A job that is later than this is no longer waited for.
constexpr double job_barrier_timeout_s = 15;

}  // namespace

JobBarrier::JobBarrier(const World& world, const Workload& workload, const fs::path& file, int job, int jobs)
    : world_(world), workload_(workload), job_(job), jobs_(jobs) {
  if (jobs == 1 || world.rank() != 0) return;
  constexpr std::size_t bytes = max_jobs * sizeof(Slot);
  const Fd shared = open_file(file, O_RDWR | O_CREAT);
  void* slots = ::ftruncate(shared.get(), bytes) == 0
                    ? ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, shared.get(), 0)
                    : MAP_FAILED;
  if (slots == MAP_FAILED) throw_errno("cannot share " + file.string());
  stages_.reset(static_cast<Slot*>(slots), [](Slot* mapped) { ::munmap(mapped, bytes); });
}

void JobBarrier::set_point(const std::string& suite, const std::string& series, std::size_t bytes) {
  // Numbered as if every series applied, since jobs of different shapes leave out different ones.
  const auto all = planned_series(suite, {.nodes = 2, .max_ranks_on_a_node = 2}, workload_);
  const auto suites = suite_names();
  const auto suite_number = static_cast<std::uint64_t>(std::ranges::find(suites, suite) - suites.begin());
  const auto series_number = static_cast<std::uint64_t>(std::ranges::find(all, series, &Series::name) - all.begin());
  point_ = suite_number << 48U | series_number << 40U | bytes;
}

bool JobBarrier::others_reached(std::uint64_t stage) {
  if (std::exchange(awaited_, stage) != stage) deadline_ = seconds_from_now(job_barrier_timeout_s);
  stages_[job_] = stage;
  bool all = true;
  for (int job = 0; job < jobs_; ++job) {
    if (stages_[job] < stage && Clock::now() > deadline_) {
      stages_[job] = job_has_left;
      gave_up_ = true;
    }
    all = all && stages_[job] >= stage;
  }
  return all;
}

void JobBarrier::wait_for_all() {
  if (jobs_ == 1) return;
  while (stages_ && !others_reached(2 * point_)) std::this_thread::yield();
  world_.barrier();
}

bool JobBarrier::all_have_enough() { return jobs_ == 1 || !world_.any(stages_ && !others_reached(2 * point_ + 1)); }

void JobBarrier::leave() {
  if (stages_) stages_[job_] = job_has_left;
}

}  // namespace launchmatrix
