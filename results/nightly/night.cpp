#include "results/nightly/night.hpp"

#include <fmt/ranges.h>

#include <set>

#include "results/acceptance/links.hpp"
#include "results/speed.hpp"
#include "results/verdict.hpp"

namespace launchmatrix {
namespace {

constexpr const char* shared_ground = "shared node";

using Names = std::set<std::string>;

/// A night is stored in lines with tabs.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

Setup setup_of(const RunHeader& header) {
  std::map<std::string, Names> found{{"launchmatrix", {header.version}}};
  for (const auto& stack : header.stacks) {
    const auto of_stack = stack.name == "default" ? "" : " of stack " + stack.name;
    for (const auto& [name, version] : stack.software)
      found[(name == "srun" ? "slurm" : name) + of_stack].insert(version);
    found["modules" + of_stack].insert(stack.modules.begin(), stack.modules.end());
    for (const auto& [name, value] : stack.environment) {
      if (!name.ends_with("PATH")) found[name + of_stack].insert(value);
    }
  }
  for (const auto& node : header.nodes) {
    found["nodes"].insert(node.name);
    if (!node.kernel.empty()) found["kernel"].insert(node.kernel);
    if (const auto driver = lookup(node.worker.software, "driver")) found["driver"].insert(*driver);
    for (const auto& gpu : node.worker.gpus) found["GPUs"].insert(gpu.name);
  }
  Setup setup;
  for (const auto& [name, values] : found)
    setup[on_one_line(name)] = on_one_line(fmt::to_string(fmt::join(values, ", ")));
  return setup;
}

/// The memory kind is in the cell's id.
std::string ground_of(const CellRecord& cell, const Nodes& nodes, const NodesByHost& by_host) {
  if (cell.ranks.empty()) return "";
  Names models;
  Names cpu_models;
  std::set<int> cores;
  std::map<std::string, std::size_t> ranks_by_gpu;
  std::size_t most_on_a_gpu = 0;
  for (const auto& rank : cell.ranks) {
    cores.insert(rank.cores);
    if (const Node* node = node_at(by_host, rank.host); node != nullptr && !node->cpu_model.empty())
      cpu_models.insert(node->cpu_model);
    const auto gpu = std::ranges::find(rank.gpus, rank.gpu, &Gpu::uuid);
    if (gpu == rank.gpus.end()) continue;
    models.insert(gpu->name);
    most_on_a_gpu = std::max(most_on_a_gpu, ++ranks_by_gpu[rank.gpu]);
  }
  Strings hardware(models.begin(), models.end());
  hardware.insert(hardware.end(), cpu_models.begin(), cpu_models.end());
  if (cell.axes.at("nodes") == "all") hardware.push_back(count_of(cell.nodes.size(), "node"));
  hardware.emplace_back(on_shared_node(cell, nodes) ? shared_ground : "whole node");
  Strings use{fmt::format("{} core{} per rank", fmt::join(cores, " or "), *cores.rbegin() == 1 ? "" : "s")};
  if (!models.empty()) use.push_back(count_of(most_on_a_gpu, "rank") + " per GPU");
  if (auto link = link_kind(cell, by_host); !link.empty()) use.push_back(std::move(link));
  return on_one_line(join(hardware, ", ") + " with " + join(use, ", "));
}

/// The figures of the launches that passed: the median of the planned ones, and the best retry.
struct Launched {
  Figure figure;
  Samples planned;
  std::optional<Figure> best_retry;
  bool disturbed = false;
};

std::vector<Launched> launched_figures(const Rounds& rounds, const std::string& suite) {
  std::vector<Launched> all;
  for (const auto* round : rounds) {
    const auto* result = find_result(*round, suite);
    if (result == nullptr || result->status != Status::pass) continue;
    for (const auto& figure : figures_of(*result)) {
      auto same = std::ranges::find(all, figure.name, [](const Launched& known) { return known.figure.name; });
      if (same == all.end()) same = all.insert(same, {figure});
      if (round->retry && !same->planned.empty()) {
        if (!same->best_retry || figure.cost() < same->best_retry->cost()) same->best_retry = figure;
        continue;
      }
      same->planned.push_back(figure.value);
      same->figure.value = median(same->planned);
      same->disturbed = same->disturbed || !disturbances_of(*result).empty();
    }
  }
  return all;
}

std::string cause_of(const SuiteResult& result) {
  const auto error = std::ranges::find_if(result.findings, [](const Finding& finding) {
    return is_error(finding) && finding.cause != "slower-than-baseline";
  });
  return error == result.findings.end() ? "" : error->cause;
}

}  // namespace

bool is_same_machine(const std::string& ground, const std::string& other) {
  const auto hardware = ground.substr(0, ground.rfind(" with "));
  return hardware == other.substr(0, other.rfind(" with ")) && !hardware.ends_with(shared_ground);
}

std::string matrix_key(const std::string& name, bool host_only) {
  return on_one_line(name) + (host_only ? " with --host" : "");
}

Night night_of(const Run& run) { return night_of(run, judge_run(run).cells); }

Night night_of(const Run& run, const std::vector<CellRecord>& cells) {
  using Mark = Observation::Mark;
  const RunHeader& header = run.header;
  std::map<std::tuple<std::string, std::string, std::string>, Mark> suspects;
  for (const auto& change : header.nightly.changes) {
    const auto key = std::tuple(change.cell, change.suite, change.figure);
    if (change.kind == Change::Kind::slower) suspects[key] = Mark::slower;
    if (change.kind == Change::Kind::suspect) suspects[key] = Mark::bad;
    if (change.kind == Change::Kind::spike || change.kind == Change::Kind::differs) suspects[key] = Mark::usual;
  }

  Night night{matrix_key(header.name, header.host_only), header.started, header.nightly.compared, setup_of(header)};
  const auto rounds = rounds_by_cell(run);
  const auto by_host = index_by_host(header.nodes);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const CellRecord& cell = cells[i];
    const auto ground = ground_of(cell, header.nodes, by_host);
    for (const auto& result : cell.results) {
      if (result.status == Status::skip) continue;
      auto& reading = night.readings.emplace_back(
          NightResult{cell.id, result.suite, ground, cause_of(result), static_cast<int>(cell.ranks.size())});
      for (auto& [figure, planned, best_retry, disturbed] : launched_figures(rounds[i], result.suite)) {
        figure.name = on_one_line(figure.name);
        const auto suspect = suspects.find({cell.id, result.suite, figure.name});
        if (suspect != suspects.end() && best_retry && best_retry->cost() < figure.cost())
          figure.value = best_retry->value;
        const auto mark = suspect == suspects.end() ? Mark::usual : suspect->second;
        reading.figures.push_back(
            {figure, mark == Mark::usual && (disturbed || !reading.cause.empty()) ? Mark::bad : mark});
      }
    }
  }
  return night;
}

}  // namespace launchmatrix
