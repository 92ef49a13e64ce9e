// large-cell write|judge RANKS FOLDER: generates the records of a cell with eight ranks and GPUs on each node, or does
// to them all that `run` does between a launch's end and its reports.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/judge/judge.hpp"
#include "results/reports/reports.hpp"
#include "results/store/json.hpp"
#include "results/store/rank_file.hpp"
#include "results/store/run_folder.hpp"

namespace launchmatrix {
namespace {

constexpr int ranks_on_each = 8;

Nodes generated_nodes(int count) {
  Nodes nodes;
  for (int number = 0; number < count; ++number) {
    const auto name = fmt::format("node{:04}", number);
    auto& node = nodes.emplace_back(
        Node{.name = name, .gpu_count = ranks_on_each, .host = name, .numa_cpus = {"0-63", "64-127"}});
    for (int core = 0; core < 128; ++core) node.core_cpus.push_back(std::to_string(core));
    for (int gpu = 0; gpu < ranks_on_each; ++gpu) {
      node.worker.gpus.push_back({fmt::format("GPU-{:08x}-0000-0000-0000-{:012}", number, gpu), "0000:01:00.0",
                                  "Generated GPU", 1980, std::uint64_t{80} << 30U, "9.0", "default",
                                  node.numa_cpus[gpu / 4]});
    }
  }
  return nodes;
}

void write_records(const Nodes& nodes, const Workload& workload, const fs::path& folder) {
  const Shape shape{static_cast<int>(nodes.size()), ranks_on_each};
  fs::create_directory(folder);
  for (int number = 0; number < shape.nodes * ranks_on_each; ++number) {
    const Node& node = nodes[number / ranks_on_each];
    const int local = number % ranks_on_each;
    RankRecord rank{{.rank = number,
                     .local_rank = local,
                     .world_size = shape.nodes * ranks_on_each,
                     .host = node.host,
                     .cpus = fmt::format("{}-{}", 16 * local, 16 * local + 15),
                     .granted = uuids_of(node.worker.gpus),
                     .gpus = node.worker.gpus,
                     .gpu = node.worker.gpus[local].uuid,
                     .mps = false}};
    rank.masked = rank.granted;
    rank.placed = rank.worker_done = rank.closed = true;
    for (const auto& suite : workload.suites) {
      rank.suites[suite] = {.checks = planned_checks(suite, shape), .finished = true};
      for (const auto& series : number == 0 ? planned_series(suite, shape, workload) : std::vector<Series>()) {
        for (const auto bytes : workload.sizes) rank.suites[suite].points.push_back({series.name, bytes, 1});
      }
    }
    write_file(folder / fmt::format("{}{}", number, record_extension), to_text(rank) + '\n');
  }
}

int judge_records(const Nodes& nodes, const Workload& workload, const fs::path& folder) {
  const int count = static_cast<int>(nodes.size());
  const Launch launch{.launcher = "srun",
                      .nodes = count,
                      .tasks = count * ranks_on_each,
                      .tasks_per_node = ranks_on_each,
                      .cpus_per_task = 16,
                      .gpus_per_node = ranks_on_each,
                      .cpu_bind = "cores"};
  Run run{{.suites = workload.suites, .planned = {"large"}, .nodes = nodes}};
  {
    const Outcome outcome{.ranks = read_rank_records(folder)};
    run.launches.push_back({.id = "large",
                            .axes = {{"tasks_per_node", "8"}, {"memory", "device"}, {"jobs", "none"}},
                            .ranks = ranks_of(outcome.ranks, nodes),
                            .results = judge_suites(launch, nodes, workload, outcome)});
  }
  const auto stored = RunFolder::create(folder / "runs");
  stored.write_header(run.header);
  stored.append_cell(run.launches.front());
  const auto judged = judge_run(run);
  fmt::print("{}", text_report({run, judged, stored}));
  fmt::print("{}", json_report({run, judged, stored}));
  return exit_code_of(judged.verdict);
}

}  // namespace
}  // namespace launchmatrix

int main(int argc, char** argv) {
  using namespace launchmatrix;
  if (argc != 4) return 2;
  const auto nodes = generated_nodes(std::stoi(argv[2]) / ranks_on_each);
  const Workload workload{.suites = {"placement", "ipc", "mpi", "nccl"}, .sizes = parse_sizes("8B..64MiB")};
  if (std::string_view(argv[1]) == "judge") return judge_records(nodes, workload, argv[3]);
  write_records(nodes, workload, argv[3]);
}
