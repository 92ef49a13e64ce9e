// The worker's command line, and its life from choosing a GPU to MPI_Finalize.
#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "results/store/json.hpp"
#include "suites/worker/monitoring.hpp"
#include "suites/worker/platform.hpp"
#include "support/error.hpp"
#include "support/index_set.hpp"

namespace launchmatrix {
namespace {

struct WorkerOptions {
  Workload workload;
  std::string memory = "device";
  double call_timeout_s = 30;
  double sustain_s = 0;
  int job = 0;
  int jobs = 1;
  bool describe = false;
  bool ceilings = false;
  bool no_mpi = false;

  bool uses_gpus() const { return memory == "device"; }
};

/// Exits on bad usage and for --help.
WorkerOptions read_worker_options(int argc, char** argv) {
  WorkerOptions options;
  auto& workload = options.workload;
  std::string sizes = "8B..4MiB";
  CLI::App app(
      "Checks and times GPU communication in the ranks that it is started as.\n"
      "Also takes the flags of GoogleTest and Google Benchmark, such as --gtest_filter and --benchmark_filter.",
      "launchmatrix-worker");
  app.add_option("--suites", workload.suites, "Suites to run")->delimiter(',')->check(CLI::IsMember(suite_names()));
  app.add_option("--sizes", sizes, "Sizes and doubling ranges")->capture_default_str();
  app.add_option("--benchmarks", workload.benchmarks, "Benchmarks to time")
      ->delimiter(',')
      ->check(CLI::IsMember(benchmark_names()));
  app.add_option("--nccl-types", workload.nccl_types, "Element types for NCCL")
      ->delimiter(',')
      ->check(CLI::IsMember(nccl_type_names()));
  app.add_option("--precision", workload.precision, "Wanted half-width of an interval, as a share")
      ->check(CLI::Range(1e-4, 1.0));
  app.add_option("--memory", options.memory, "Where buffers live")->check(CLI::IsMember({"device", "host"}));
  app.add_option("--call-timeout", options.call_timeout_s, "Seconds that an NCCL call may take")
      ->check(CLI::PositiveNumber);
  app.add_option("--sustain", options.sustain_s, "Seconds for which to repeat the timings")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--job", options.job)->check(CLI::Range(0, int{max_jobs} - 1))->group("");
  app.add_option("--jobs", options.jobs)->check(CLI::Range(1, int{max_jobs}))->group("");
  app.add_flag("--describe", options.describe, "Print the libraries and visible GPUs as JSON, without starting MPI");
  app.add_flag("--ceilings", options.ceilings, "With --describe, add what the GPUs' memory and links can do");
  app.add_flag("--no-mpi", options.no_mpi, "Only record the placement, without starting MPI");
  // GoogleTest and Google Benchmark would each answer --help themselves.
  if (!has(Strings(argv, argv + argc), "--help")) {
    testing::InitGoogleTest(&argc, argv);
    benchmark::Initialize(&argc, argv);
  }
  try {
    app.parse(argc, argv);
    workload.sizes = parse_sizes(sizes);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : 2);
  } catch (const InputError& error) {
    fmt::print(stderr, "launchmatrix-worker: --sizes: {}\n", error.what());
    std::exit(2);
  }
  if (workload.suites.empty()) {
    std::ranges::copy_if(suite_names(), std::back_inserter(workload.suites),
                         [&](const std::string& suite) { return options.uses_gpus() || runs_on_host(suite); });
  }
  return options;
}

WorkerInfo describe_worker(const WorkerOptions& options, const Platform& platform) {
  WorkerInfo info{.software = platform.versions(), .simulated = platform.simulated};
  // Open MPI always speaks PMIx; for the others it depends on the build.
  const auto library = World::library();
  const bool on_pmix = !library.starts_with("Open MPI") && ::dlopen("libpmix.so.2", RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  info.software["mpi"] = library + (on_pmix ? " with PMIx" : "");
  if (!options.uses_gpus()) return info;
  std::optional<LinkSurvey> links;
  if (options.ceilings && platform.open_monitor) links.emplace(platform.open_monitor);
  try {
    info.gpus = visible_gpus(platform);
    if (info.gpus.front().name.contains(" MIG ") && !current_environment().contains(mask_variable))
      info.mig_instances = platform.open_monitor()->mig_instances();
    if (!links) return info;
    for (int i = 0; i < std::ssize(info.gpus); ++i) info.ceilings[info.gpus[i].uuid] = platform.memory_ceilings(i);
    links->add_links(info.ceilings);
  } catch (const Failure& failure) {
    info.gpu_error = failure.what();
    info.gpu_error_cause = failure.cause();
  }
  return info;
}

bool work(const WorkerOptions& options, const Platform& platform, Recorder& recorder, std::optional<World>& world) {
  const fs::path record = lookup(current_environment(), record_variable).value_or("");
  Rank rank;
  std::optional<HealthWatch> health;
  std::unique_ptr<Device> device;
  const auto open_device = [&](int local_rank) {
    recorder.enter("", "choosing a GPU");
    device = choose_device(platform, options.uses_gpus(), local_rank, rank, [&] {
      if (claim_health(record.parent_path(), rank.gpu)) health.emplace(platform.open_monitor, rank.gpu, record);
    });
    recorder.placed(rank);
    if (health) health->read_first();
  };
  // A GPU-aware MPI needs the GPU chosen before MPI_Init, so take the local rank from the launcher's variables.
  const auto local_rank = launcher_local_rank(current_environment());
  if (local_rank || options.no_mpi) open_device(local_rank.value_or(0));
  if (options.no_mpi) {
    recorder.enter("placement", "clean-up");
    recorder.finished_suite();
    if (health) {
      health->read_again();
      health->finish();
    }
    return true;
  }
  recorder.enter("", "MPI_Init", Phase::mpi_init);
  world.emplace(recorder);
  if (!device) open_device(world->local_rank());
  rank.rank = world->rank();
  rank.world_size = world->size();
  rank.cpus = format_indices(own_cpus());  // some MPIs bind in MPI_Init
  recorder.rebound(rank.cpus);

  JobBarrier job_barrier(*world, options.workload, record.parent_path().parent_path() / "job-barrier", options.job,
                         options.jobs);
  Context context{*world,     *device, recorder, options.workload, rank, options.uses_gpus(), options.call_timeout_s,
                  job_barrier};
  const bool passed = run_suites(context, platform, options.sustain_s);
  if (health) health->read_again();
  job_barrier.leave();
  recorder.enter("", "MPI_Finalize", Phase::mpi_finalize);
  world.reset();
  if (health) health->finish();
  return passed;
}

}  // namespace

int worker_main(int argc, char** argv, const Platform& platform) {
  const auto options = read_worker_options(argc, argv);
  if (options.describe) {
    fmt::print("{}\n", to_text(describe_worker(options, platform)));
    return 0;
  }
  for (const auto& [suite, prepare] : platform.before_mpi) {
    if (has(options.workload.suites, suite)) prepare();
  }
  const auto record = lookup(current_environment(), record_variable);
  Recorder recorder(record.value_or(""));
  std::optional<World> world;  // outside the try block: after a failure, MPI_Finalize would wait for ever
  try {
    const bool passed = work(options, platform, recorder, world);
    recorder.finished_worker();
    // With a record, exit with 0 even after a failure: otherwise the launcher kills ranks that are still writing.
    return passed || record ? 0 : 1;
  } catch (const std::exception& error) {
    recorder.fatal(error);
  }
}

}  // namespace launchmatrix
