#include "harness/matrix/cells.hpp"

#include <ranges>
#include <unordered_set>

#include "support/error.hpp"

namespace launchmatrix {
namespace {

/// "srun/1x2/mask=0,2/mps=on": the launcher, nodes times tasks per node, then whatever is not the default.
std::string id_of(const Cell& cell) {
  auto id = fmt::format("{}/{}x{}", cell.values[0], cell.values[1], cell.values[2]);
  for (const auto& [axis, value] : std::views::zip(all_axes(), cell.values) | std::views::drop(3)) {
    if (value != axis.default_value) id.append("/").append(axis.name).append("=").append(value);
  }
  return id;
}

}  // namespace

Axes Cell::axes() const {
  Axes named;
  for (const auto& [axis, value] : std::views::zip(all_axes(), values)) named.emplace(axis.name, value);
  return named;
}

bool Cell::matches(const AxisValues& selector) const {
  return std::ranges::all_of(selector,
                             [&](const auto& entry) { return has(entry.second, values[axis_index(entry.first)]); });
}

Cell Cell::with(const AxisValues& overrides) const {
  Cell job = *this;
  for (const auto& [axis, own] : overrides) job.values[axis_index(axis)] = own.front();
  return job;
}

std::vector<Cell> expand_matrix(const Matrix& matrix, std::string_view default_launcher, bool host_only) {
  std::vector<Cell> cells;
  std::unordered_set<std::string> seen;
  double total = 0;
  for (const auto& block : matrix.blocks) {
    std::vector<std::vector<std::string_view>> choices;
    for (const auto& axis : all_axes()) choices.push_back({axis.default_value});
    choices[axis_index("launcher")] = {default_launcher};
    for (const auto& [axis, values] : block) choices[axis_index(axis)].assign(values.begin(), values.end());
    if (host_only) choices[axis_index("memory")] = {"host"};

    double count = 1;
    for (const auto& values : choices) count *= static_cast<double>(values.size());
    total += count;
    if (total > max_cells)
      throw InputError("the matrix has {:.0f} cells or more, and the limit is {}.", total, max_cells);
    for (std::size_t number = 0; number < static_cast<std::size_t>(count); ++number) {
      Cell cell;
      for (std::size_t i = all_axes().size(), rest = number; i-- > 0; rest /= choices[i].size()) {
        cell.values[i] = choices[i][rest % choices[i].size()];
      }
      if (std::ranges::any_of(matrix.exclude, [&](const AxisValues& selector) { return cell.matches(selector); }))
        continue;
      cell.id = id_of(cell);
      if (matrix.blocks.size() == 1 || seen.insert(cell.id).second) cells.push_back(std::move(cell));
    }
  }
  if (cells.empty()) throw InputError("the matrix is empty: `exclude` removes every cell.");
  return cells;
}

void select_only(const Strings& filters, Matrix& matrix, std::vector<Cell>& cells) {
  AxisValues selector;
  Strings suites;
  Strings ids;
  for (const auto& filter : filters) {
    const auto equals = filter.find('=');
    const auto key = replace_all(filter.substr(0, equals), "-", "_");
    const auto value = filter.substr(equals + 1);
    try {
      if (equals == std::string::npos) throw InputError("write it as KEY=VALUE.");
      if (key == "suite" || key == "suites") {
        for (const auto& suite : split(value, ',')) suites.push_back(one_of(suite, matrix.suites));
      } else if (key == "id") {
        if (std::ranges::find(cells, value, &Cell::id) == cells.end())
          throw InputError("no cell of the matrix has this id. `launchmatrix plan` lists them.");
        ids.push_back(value);
      } else {
        selector[key].push_back(all_axes()[axis_index(key)].canonical(value, matrix));
      }
    } catch (const InputError& error) {
      throw InputError("--only {}: {}", filter, error.what());
    }
  }
  if (!suites.empty()) std::erase_if(matrix.suites, [&](const std::string& suite) { return !has(suites, suite); });
  std::erase_if(cells,
                [&](const Cell& cell) { return !cell.matches(selector) || (!ids.empty() && !has(ids, cell.id)); });
  if (cells.empty()) throw InputError("no cell of the matrix matches --only {}.", join(filters, " --only "));
}

bool is_expected(const Matrix& matrix, const Cell& cell, const SuiteResult& result) {
  const auto expects = [&](const Finding& finding) {
    return !is_error(finding) || std::ranges::any_of(matrix.expect, [&](const Expectation& entry) {
      return cell.matches(entry.cells) && has(entry.causes, finding.cause) &&
             (entry.suites.empty() || has(entry.suites, result.suite));
    });
  };
  return result.status == Status::fail && has_error(result.findings) && std::ranges::all_of(result.findings, expects);
}

Strings unmeasurable_limits(const Matrix& matrix, const std::vector<Cell>& cells) {
  const auto obstacle_to = [&](const Limit& limit) -> std::string {
    if (!limit.suite.empty() && !has(matrix.suites, limit.suite)) return "its suite is not run";
    for (const auto bytes : limit.sizes) {
      if (!has(matrix.workload.sizes, bytes)) return format_size(bytes) + " is not among the `sizes`";
    }
    const auto measures = [&](const Cell& cell) {
      // `nodes: all` may be several, and a cell's jobs have task counts of their own.
      const Shape shape{parse_int(cell[AxisId::nodes]).value_or(2),
                        cell[AxisId::jobs] == "none" ? parse_int(cell[AxisId::tasks_per_node]).value_or(1) : 2};
      const auto is_limited = [&](const Series& series) { return has(limit.figures, series.name); };
      return cell.matches(limit.cells) && has_peers(limit.suite, shape) &&
             (limit.sizes.empty() ||
              std::ranges::any_of(planned_series(limit.suite, shape, matrix.workload), is_limited));
    };
    return std::ranges::any_of(cells, measures) ? "" : "no cell that it selects has that figure";
  };
  Strings sentences;
  for (const auto& limit : matrix.limits) {
    if (const auto obstacle = obstacle_to(limit); !obstacle.empty())
      sentences.push_back(fmt::format("The limit \"{}\" cannot be measured: {}.", limit.text, obstacle));
  }
  return sentences;
}

}  // namespace launchmatrix
