#include "results/workload.hpp"

#include <array>

namespace launchmatrix {
namespace {

enum class Variants { one, by_link, by_type };

struct BenchmarkRow {
  std::string_view suite;
  const char* name;
  Variants variants = Variants::one;
  bool usual = true;
};

constexpr std::array benchmark_table{
    BenchmarkRow{"copy", "host-to-device"},
    BenchmarkRow{"copy", "device-to-host"},
    BenchmarkRow{"copy", "on-device"},
    BenchmarkRow{"copy", "peer"},
    BenchmarkRow{"ipc", "accumulate"},
    BenchmarkRow{"ipc", "copy"},
    BenchmarkRow{"mpi", "latency", Variants::by_link},
    BenchmarkRow{"mpi", "bandwidth", Variants::by_link},
    BenchmarkRow{"mpi", "bidirectional", Variants::by_link, false},
    BenchmarkRow{"mpi", "allreduce"},
    BenchmarkRow{"nccl", "allreduce", Variants::by_type},
    BenchmarkRow{"nccl", "all-gather", Variants::by_type, false},
    BenchmarkRow{"nccl", "reduce-scatter", Variants::by_type, false},
    BenchmarkRow{"nccl", "all-to-all", Variants::by_type, false},
    BenchmarkRow{"nccl", "broadcast", Variants::by_type, false},
};

}  // namespace

// NCCL comes last because its failures end the launch, and some of them are by design.
const Strings& suite_names() {
  static const Strings names{"placement", "copy", "ipc", "mpi", "nccl"};
  return names;
}

Strings known_suites() {
  auto names = suite_names();
  names.emplace_back("eigen");
  return names;
}

Strings benchmark_names() {
  Strings names;
  for (const auto& row : benchmark_table) {
    if (!has(names, row.name)) names.emplace_back(row.name);
  }
  return names;
}

const Strings& nccl_type_names() {
  static const Strings names{"float", "half", "bfloat16"};
  return names;
}

bool runs_on_host(const std::string& suite) { return suite != "nccl" && suite != "copy" && suite != "eigen"; }

bool has_peers(const std::string& suite, const Shape& shape) {
  if (suite != "ipc" && suite != "mpi" && suite != "nccl") return true;
  return shape.most_ranks_on_a_node > 1 || (suite != "ipc" && shape.nodes > 1);
}

Strings planned_checks(const std::string& suite, const Shape& shape) {
  if (suite == "placement" && shape.uses_mpi) return {"world"};
  if (suite == "copy") return {"round-trip"};
  if (suite == "ipc") return {"open-peers", "fresh-rounds", "virtual-memory"};
  if (suite == "nccl") return {"init", "allreduce"};
  if (suite == "mpi" && shape.uses_gpus) return {"host-control", "messages", "allreduce"};
  if (suite == "mpi") return {"messages", "allreduce"};
  Strings checks;
  for (const int order : eigen_orders) {
    if (suite == "eigen") checks.push_back("n" + std::to_string(order));
  }
  return checks;
}

std::vector<Series> planned_series(const std::string& suite, const Shape& shape, const Workload& workload) {
  std::vector<Series> series;
  for (const auto& row : benchmark_table) {
    if (row.suite != suite || !(workload.benchmarks.empty() ? row.usual : has(workload.benchmarks, row.name))) continue;
    const std::string name = row.name;
    switch (row.variants) {
      case Variants::one:
        series.push_back({name, name, ""});
        break;
      case Variants::by_link:
        if (shape.most_ranks_on_a_node > 1) series.push_back({name + "-intra", name, "intra"});
        if (shape.nodes > 1) series.push_back({name + "-inter", name, "inter"});
        break;
      case Variants::by_type:
        for (const auto& type : workload.nccl_types) {
          series.push_back({type == "float" ? name : name + "-" + type, name, type});
        }
        break;
    }
  }
  return series;
}

}  // namespace launchmatrix
