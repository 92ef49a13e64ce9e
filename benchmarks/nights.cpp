// Writes a runs folder of generated nights, for timing comparisons and reports: nights FOLDER NIGHTS CELLS
// Only the last night has its cells; of the others, later commands read nothing but night.tsv.
#include <fmt/chrono.h>

#include <random>

#include "results/record/workload.hpp"
#include "results/verdict/nightly/night.hpp"

namespace launchmatrix {
namespace {

CellRecord generated_cell(int number, double slowdown, std::mt19937& random) {
  const auto env = fmt::format("e{}", number / 2);
  const std::string launcher = number % 2 == 0 ? "srun" : "mpirun";
  CellRecord cell{.id = fmt::format("{}/1x2/env={}", launcher, env),
                  .nodes = {"n1"},
                  .axes = {{"launcher", launcher},
                           {"nodes", "1"},
                           {"tasks_per_node", "2"},
                           {"env", env},
                           {"memory", "device"},
                           {"jobs", "none"}},
                  .ranks = {{.rank = 0, .host = "n1", .cpus = "0", .cores = 1},
                            {.rank = 1, .host = "n1", .cpus = "1", .cores = 1}}};
  std::normal_distribution noise(1.0, 0.02);
  for (const auto& suite : suite_names()) {
    auto& result = cell.results.emplace_back(SuiteResult{.suite = suite, .status = Status::pass});
    for (const auto& series : planned_series(suite, {.max_ranks_on_a_node = 2}, {})) {
      const double factor = slowdown * noise(random);
      for (const auto bytes : parse_sizes("8B..4MiB")) {
        const double time = factor * (5 + static_cast<double>(bytes) / 2e4);
        const double rate = static_cast<double>(bytes) / time / 1e3;
        result.points.push_back({series.name, bytes, time, {time, time}, time, time, time, 0, rate, rate, 6, 1});
      }
    }
  }
  return cell;
}

void write_nights(const fs::path& runs, int nights, int cells) {
  std::mt19937 random(1);
  for (int night = 0; night < nights; ++night) {
    const auto time = fmt::gmtime(std::time(nullptr) - 86400L * (nights - night));
    const bool upgraded = night > nights * 2 / 3;
    Run run{{.name = "nights",
             .started = fmt::format("{:%FT%TZ}", time),
             .suites = suite_names(),
             .nodes = {{.name = "n1", .host = "n1"}},
             .stacks = {{.name = "default", .software = {{"driver", upgraded ? "580.1" : "570.1"}}}}}};
    for (int number = 0; number < cells; ++number) {
      run.launches.push_back(generated_cell(number, upgraded && number % 20 == 0 ? 1.2 : 1, random));
      run.header.planned.push_back(run.launches.back().id);
    }
    const auto folder = RunFolder::create(runs);
    folder.write_header(run.header);
    for (const auto& cell : run.launches) {
      if (night == nights - 1) folder.append_cell(cell);
    }
    store_night(folder, night_of(run));
  }
}

}  // namespace
}  // namespace launchmatrix

int main(int argc, char** argv) {
  if (argc != 4) {
    fmt::print(stderr, "usage: nights FOLDER NIGHTS CELLS\n");
    return 2;
  }
  launchmatrix::write_nights(argv[1], std::stoi(argv[2]), std::stoi(argv[3]));
}
