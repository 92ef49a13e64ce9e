#include "results/verdict/nightly/night.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "results/verdict/verdict.hpp"

namespace launchmatrix {
namespace {

using Names = std::set<std::string>;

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

Strings machines_of(const CellRecord& cell) {
  Names machines(cell.nodes.begin(), cell.nodes.end());
  for (const auto& rank : cell.ranks) machines.insert(short_uuid(rank.gpu));
  machines.erase("");
  return {machines.begin(), machines.end()};
}

std::string cause_of(const SuiteResult& result) {
  const auto error = std::ranges::find_if(result.findings, [](const Finding& finding) {
    return is_error(finding) && finding.cause != CauseId("slower-than-baseline");
  });
  return error == result.findings.end() ? "" : error->cause;
}

}  // namespace

std::vector<LaunchedFigure> launched_figures(const Rounds& rounds, const std::string& suite,
                                             const Strings& narrower_bands) {
  std::vector<LaunchedFigure> all;
  std::unordered_map<std::string, std::size_t> indices;
  for (const auto* round : rounds) {
    const auto* result = find_result(*round, suite);
    if (result == nullptr || result->status != Status::pass) continue;
    const bool disturbed = !disturbances_of(*result).empty();
    for (const auto& figure : figures_of(*result, narrower_bands)) {
      const auto [index, is_new] = indices.emplace(on_one_line(figure.key()), all.size());
      LaunchedFigure& launched = is_new ? all.emplace_back(figure, index->first) : all[index->second];
      const bool is_retry = round->retry && !is_new;
      (is_retry ? launched.retry_costs : launched.planned_costs).push_back(figure.cost());
      launched.disturbed = launched.disturbed || (disturbed && !is_retry);
    }
  }
  for (auto& launched : all)
    launched.figure.value = value_at_cost(median(launched.planned_costs), launched.figure.kind);
  return all;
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
    if (change.kind == Change::Kind::differs) suspects[key] = Mark::normal;
  }

  Night night{matrix_key(header.name, header.host_only), header.started, header.nightly.compared, setup_of(header)};
  night.baseline_start = header.nightly.baseline_start;
  const auto rounds = rounds_by_cell(run);
  const auto by_host = index_by_host(header.nodes);
  for (const auto& [cell, cell_rounds] : std::views::zip(cells, rounds)) {
    const auto hardware = hardware_of(cell, header.nodes, by_host);
    for (const auto& result : cell.results) {
      if (result.status == Status::skip) continue;
      auto& entry = night.entries.emplace_back(
          NightResult{cell.id, result.suite, hardware, cause_of(result), static_cast<int>(cell.ranks.size())});
      entry.machines = machines_of(cell);
      for (const auto& [figure, key, planned, retries, disturbed] :
           launched_figures(cell_rounds, result.suite, header.nightly.narrower_bands)) {
        const auto suspect = suspects.find({cell.id, result.suite, key});
        const auto mark = suspect == suspects.end() ? Mark::normal : suspect->second;
        const bool takes_best = suspect != suspects.end() && mark != Mark::intermittent && !retries.empty();
        const bool is_unfit = (mark == Mark::normal || mark == Mark::spike) && (disturbed || !entry.cause.empty());
        entry.figures.push_back(
            {key,
             takes_best ? value_at_cost(std::min(figure.cost(), std::ranges::min(retries)), figure.kind) : figure.value,
             figure.kind, is_unfit ? Mark::bad : mark});
      }
    }
  }
  return night;
}

}  // namespace launchmatrix
