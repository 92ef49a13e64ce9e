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
  if (!header.partition.empty()) found["partition"].insert(header.partition);
  for (const auto& [program, checksum] : header.inputs) found["inputs of " + program].insert(checksum);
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

Strings machines_of(const CellRecord& cell) {
  Names machines(cell.nodes.begin(), cell.nodes.end());
  for (const auto& rank : cell.ranks) machines.insert(short_uuid(rank.gpu));
  machines.erase("");
  return {machines.begin(), machines.end()};
}

std::string cause_of(const SuiteResult& result) {
  const auto error = std::ranges::find_if(result.findings, [](const Finding& finding) {
    return is_error(finding) && finding.cause != "slower-than-baseline";
  });
  return error == result.findings.end() ? "" : error->cause;
}

}  // namespace

std::vector<LaunchedFigure> launched_figures(const Rounds& rounds, const std::string& suite,
                                             const Strings& narrower_bands) {
  std::vector<LaunchedFigure> all;
  std::unordered_map<std::string, std::size_t> places;
  for (const auto* round : rounds) {
    const auto* result = find_result(*round, suite);
    if (result == nullptr || result->status != Status::pass) continue;
    const bool disturbed = !disturbances_of(*result).empty();
    for (const auto& figure : figures_of(*result, narrower_bands)) {
      const auto [place, is_new] = places.emplace(on_one_line(figure.key()), all.size());
      LaunchedFigure& launched = is_new ? all.emplace_back(figure, place->first) : all[place->second];
      const bool is_retry = round->retry && !is_new;
      (is_retry ? launched.retry_costs : launched.planned_costs).push_back(figure.cost());
      launched.disturbed = launched.disturbed || (disturbed && !is_retry);
    }
  }
  for (auto& launched : all)
    launched.figure.value = value_at_cost(median(launched.planned_costs), launched.figure.kind);
  return all;
}

std::string models_in(const std::string& ground) {
  auto names = split(ground.substr(0, ground.rfind(" with ")), ',');
  std::erase_if(names, [](const std::string& name) { return name.ends_with(" node") || name.ends_with(" nodes"); });
  return join(names, ", ");
}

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
    if (change.kind == Change::Kind::intermittent) suspects[key] = Mark::intermittent;
    if (change.kind == Change::Kind::spike) suspects[key] = Mark::spike;
    if (change.kind == Change::Kind::differs) suspects[key] = Mark::usual;
  }

  Night night{matrix_key(header.name, header.host_only), header.started, header.nightly.compared, setup_of(header)};
  night.baseline_start = header.nightly.baseline_start;
  const auto rounds = rounds_by_cell(run);
  const auto by_host = index_by_host(header.nodes);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const CellRecord& cell = cells[i];
    const auto ground = ground_of(cell, header.nodes, by_host);
    for (const auto& result : cell.results) {
      if (result.status == Status::skip) continue;
      auto& reading = night.readings.emplace_back(
          NightResult{cell.id, result.suite, ground, cause_of(result), static_cast<int>(cell.ranks.size())});
      reading.machines = machines_of(cell);
      for (const auto& [figure, key, planned, retries, disturbed] :
           launched_figures(rounds[i], result.suite, header.nightly.narrower_bands)) {
        const auto suspect = suspects.find({cell.id, result.suite, key});
        const auto mark = suspect == suspects.end() ? Mark::usual : suspect->second;
        const bool takes_best = suspect != suspects.end() && mark != Mark::intermittent && !retries.empty();
        const bool is_unfit = (mark == Mark::usual || mark == Mark::spike) && (disturbed || !reading.cause.empty());
        reading.figures.push_back(
            {key,
             takes_best ? value_at_cost(std::min(figure.cost(), std::ranges::min(retries)), figure.kind) : figure.value,
             figure.kind, is_unfit ? Mark::bad : mark});
      }
    }
  }
  return night;
}

}  // namespace launchmatrix
