// burn-in NODES HOURS FOLDER: runs the harness's own loop for a burn-in of `--each-node` in a Slurm job with the
// default step limit. Nothing is launched: the records and files are generated, and the launches' time is only counted.
#include <fmt/format.h>
#include <sys/resource.h>

#include <mutex>
#include <random>

#include "harness/run/launch_queue.hpp"
#include "harness/run/site_survey.hpp"
#include "results/verdict/verdict.hpp"

namespace launchmatrix {
namespace {

constexpr double shortest_launch_s = 10;

/// A job whose nodes are only described.
Allocation described_job(int count) {
  Allocation job{.kind = Allocation::Kind::slurm, .step_limit = 40'000, .step_launcher = "srun", .grants_cpus = true};
  for (int number = 0; number < count; ++number) {
    const auto name = fmt::format("node{:04}", number);
    job.nodes.push_back({.name = name, .cpus = 64, .cores = 64, .host = name});
  }
  return job;
}

/// Two benchmarks at 20 sizes, with 1% of noise from launch to launch.
CellRecord generated_launch(const Step& step, std::mt19937& random) {
  SuiteResult result{.suite = "ipc", .status = Status::pass};
  for (const char* benchmark : {"accumulate", "copy"}) {
    const double noise = std::normal_distribution(1.0, 0.01)(random);
    for (const auto bytes : parse_sizes("8B..4MiB")) {
      const double time = noise * (2 + static_cast<double>(bytes) / 1e5);
      const double rate = static_cast<double>(bytes) / time / 1e3;
      result.points.push_back(
          {benchmark, bytes, time, {time * 0.99, time * 1.01}, time, time, time, 0, rate, 2 * rate, 6, 64});
    }
  }
  return {.command = step.launcher_words(),
          .wall_s = std::max(shortest_launch_s, step.sustain_s),
          .ranks = {{.rank = 0, .host = step.launch.hosts.front()}},
          .results = {result}};
}

void burn_in(int nodes, double hours, const fs::path& runs) {
  Site site({}, {}, described_job(nodes));
  site.stacks()["default"] = {.name = "default",
                              .nodes = site.allocation().nodes,
                              .launchers = {{"srun", {.type = &srun_launcher, .program = "srun"}}}};
  const auto matrix = read_matrix("suites: ipc\nmatrix: {memory: host}", "burn.yaml", ".");
  const auto cells = expand_matrix(matrix, "srun", false);
  const auto folder = RunFolder::create(runs);
  Run run{new_run_header(matrix, {})};
  run.header.nodes = site.allocation().nodes;
  run.header.sweep = {.each_node = true, .duration_s = hours * 3600, .node_cells = {cells.front().id}};

  std::mutex mutex;
  std::mt19937 random;
  std::map<int, Clock::time_point> round_starts;
  const auto launch = [&](const LaunchContext& context, const Matrix&, const std::vector<Step>& steps,
                          const std::string& name) {
    const std::scoped_lock lock(mutex);
    round_starts.try_emplace(run.header.rounds, Clock::now());
    auto record = generated_launch(steps.front(), random);
    record.logs = {"launches/" + name + ".log"};
    for (const char* extension : {".log", ".sh"}) write_file(folder.path() / "launches" / (name + extension), "");
    ++*context.starts;
    run.header.sweep.burned_s += record.wall_s / nodes;
    return record;
  };
  const LaunchContext context{site, folder.path()};
  complete_run({context, matrix, Planner(matrix, site), cells, folder, run, Clock::time_point::max(), launch}, [] {});

  const auto round_s = [&](int round) {
    return std::chrono::duration<double>(round_starts.at(round + 1) - round_starts.at(round)).count();
  };
  const auto verdict = judge_run(run).verdict;
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  fmt::print(
      "{}: {} rounds, {} steps, {} files, {} MB of records, {} MB of memory; the first round took {:.2f} s, and the "
      "last but one {:.2f} s\n",
      to_string(verdict), run.header.rounds, context.starts->load(),
      std::distance(fs::recursive_directory_iterator(folder.path()), {}),
      fs::file_size(folder.cells_file()) / 1'000'000, usage.ru_maxrss / 1000, round_s(1),
      round_s(run.header.rounds - 1));
}

}  // namespace
}  // namespace launchmatrix

int main(int argc, char** argv) {
  if (argc != 4) {
    fmt::print(stderr, "usage: burn-in NODES HOURS FOLDER\n");
    return 2;
  }
  launchmatrix::burn_in(std::stoi(argv[1]), std::stod(argv[2]), argv[3]);
}
