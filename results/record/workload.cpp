#include "results/record/workload.hpp"

namespace launchmatrix {
namespace {

enum class Variants { one, by_link, by_type };

struct BenchmarkRow {
  const char* name;
  Variants variants = Variants::one;
  bool by_default = true;
};

/// Between which ranks a suite moves data.
enum class Peers { none, node, world };

struct SuiteRow {
  std::string name;
  bool needs_gpu = false;
  Peers peers = Peers::none;
  Strings checks;
  std::vector<BenchmarkRow> benchmarks;
};

/// The worker's suites, in the order in which they run. NCCL's comes last because its failures end the launch, and some
/// of them are by design.
const std::vector<SuiteRow>& suite_table() {
  using enum Variants;
  // clang-format off
  static const std::vector<SuiteRow> table{
      {.name = "placement", .checks = {"world"}},
      {.name = "copy", .needs_gpu = true, .checks = {"round-trip"},
       .benchmarks = {{"host-to-device"}, {"device-to-host"}, {"on-device"}, {"peer"}}},
      {.name = "ipc", .peers = Peers::node, .checks = {"open-peers", "fresh-rounds", "virtual-memory"},
       .benchmarks = {{"accumulate"}, {"copy"}}},
      {.name = "mpi", .peers = Peers::world, .checks = {host_check, "messages", "allreduce"},
       .benchmarks = {{"latency", by_link}, {"bandwidth", by_link}, {"bidirectional", by_link, false}, {"allreduce"}}},
      {.name = "nccl", .needs_gpu = true, .peers = Peers::world, .checks = {"init", "allreduce"},
       .benchmarks = {{"allreduce", by_type}, {"all-gather", by_type, false}, {"reduce-scatter", by_type, false},
                      {"all-to-all", by_type, false}, {"broadcast", by_type, false}}},
  };
  // clang-format on
  return table;
}

/// A site's own program gets an empty row.
const SuiteRow& suite_row(const std::string& name) {
  static const SuiteRow program;
  static const SuiteRow eigen = [] {
    SuiteRow row{.needs_gpu = true};
    for (const int order : eigen_orders) row.checks.push_back("n" + std::to_string(order));
    return row;
  }();
  const auto found = std::ranges::find(suite_table(), name, &SuiteRow::name);
  return found != suite_table().end() ? *found : name == "eigen" ? eigen : program;
}

}  // namespace

Strings suite_names() { return list_of(suite_table(), &SuiteRow::name); }

Strings known_suites() {
  auto names = suite_names();
  names.emplace_back("eigen");
  return names;
}

Strings benchmark_names() {
  Strings names;
  for (const auto& suite : suite_table()) {
    for (const auto& row : suite.benchmarks) {
      if (!has(names, row.name)) names.emplace_back(row.name);
    }
  }
  return names;
}

const Strings& nccl_type_names() {
  static const Strings names{"float", "half", "bfloat16"};
  return names;
}

bool runs_on_host(const std::string& suite) { return !suite_row(suite).needs_gpu; }

bool spans_nodes(const std::string& suite) { return suite_row(suite).peers == Peers::world; }

bool has_peers(const std::string& suite, const Shape& shape) {
  return suite_row(suite).peers == Peers::none || shape.max_ranks_on_a_node > 1 ||
         (spans_nodes(suite) && shape.nodes > 1);
}

Strings planned_checks(const std::string& suite, const Shape& shape) {
  auto checks = suite_row(suite).checks;
  if (!shape.uses_gpus) std::erase(checks, host_check);
  if (!shape.uses_mpi) std::erase(checks, "world");
  return checks;
}

std::vector<Series> planned_series(const std::string& suite, const Shape& shape, const Workload& workload) {
  std::vector<Series> series;
  for (const auto& row : suite_row(suite).benchmarks) {
    if (!(workload.benchmarks.empty() ? row.by_default : has(workload.benchmarks, row.name))) continue;
    const std::string name = row.name;
    switch (row.variants) {
      case Variants::one:
        series.push_back({name, name, ""});
        break;
      case Variants::by_link:
        if (shape.max_ranks_on_a_node > 1) series.push_back({name + "-intra", name, "intra"});
        if (shape.nodes > 1) series.push_back({name + "-inter", name, "inter"});
        break;
      case Variants::by_type:
        for (const auto& type : workload.nccl_types)
          series.push_back({type == "float" ? name : name + "-" + type, name, type});
        break;
    }
  }
  return series;
}

}  // namespace launchmatrix
