#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/commands/commands.hpp"
#include "harness/estimate.hpp"
#include "harness/execution/cell_runner.hpp"
#include "harness/planner.hpp"
#include "results/json.hpp"

namespace launchmatrix {
namespace {

/// The first launch of each of the cell's jobs. Folders that are named anew for each attempt stand in capitals.
std::vector<Strings> planned_commands(const Site& site, const Matrix& matrix, const PlacedCell& placed) {
  std::vector<Strings> commands;
  for (const auto& step : placed.steps) {
    const auto groups = suite_groups(matrix, step);
    if (groups.empty()) continue;
    const auto options =
        step.rank_options("ATTEMPT", has_private_mps(step.launch) ? "MPS_FOLDER" : "", matrix.timeout_s);
    commands.push_back(step.argv(site.shim(), options, program_of(groups.front(), matrix, step)));
  }
  return commands;
}

std::string cell_as_json(const Cell& cell, const PlacedCell& placed, const std::vector<Strings>& commands) {
  nlohmann::json json{{"id", cell.id}, {"skip", placed.skip.empty() ? nlohmann::json() : nlohmann::json(placed.skip)}};
  for (std::size_t i = 0; i < axis_count; ++i) {
    json["axes"][std::string(all_axes()[i].name)] = axis_json(all_axes()[i].name, std::string(cell.values[i]));
  }
  json["command"] = commands.empty() ? Strings() : commands.front();
  if (commands.size() > 1) json["job_commands"] = commands;
  if (!placed.steps.empty()) json["variables"] = placed.steps.front().launch.variables;
  return to_text(json);
}

std::string cell_as_text(const Cell& cell, const PlacedCell& placed, const std::vector<Strings>& commands) {
  auto text = cell.id + "\n";
  if (!placed.skip.empty()) text += "  skip: " + placed.skip + "\n";
  for (std::size_t job = 0; job < commands.size(); ++job) {
    text += "  ";
    for (const auto& [name, value] : placed.steps[job].launch.variables) text += name + "=" + shell_quote(value) + " ";
    text += shell_join(commands[job]) + "\n";
  }
  return text;
}

}  // namespace

int plan_command(const MatrixOptions& options, bool json) {
  Site site(options.site, current_environment());
  const LoadedMatrix loaded = load_matrix(options, site);
  const Matrix& matrix = loaded.matrix;
  const Planner planner(matrix, site, loaded.cells);

  Estimate total;
  std::size_t skipped = 0;
  if (json) fmt::print("{{\"cells\": [");
  for (const auto& cell : loaded.cells) {
    auto placed = planner.place(cell);
    const auto commands = planned_commands(site, matrix, placed);
    if (placed.skip.empty() && commands.empty())
      placed.skip = Planner::suite_skip(placed.steps.front().launch, matrix.suites.front());
    if (placed.skip.empty()) {
      const auto estimate = estimate_cell(matrix, placed.steps);
      total.expected_s += estimate.expected_s * matrix.repeat;
      total.worst_s += estimate.worst_s * matrix.repeat;
    } else {
      ++skipped;
    }
    if (json) fmt::print("{}\n", &cell == loaded.cells.data() ? "" : ",");
    fmt::print("{}", (json ? cell_as_json : cell_as_text)(cell, placed, commands));
  }
  if (json) {
    fmt::print("\n], \"expected_s\": {:.1f}, \"worst_case_s\": {:.1f}}}\n", total.expected_s, total.worst_s);
  } else {
    fmt::print("\n{}, {} skipped. One after another: about {} expected, {} at worst.\n",
               count_of(loaded.cells.size(), "cell"), skipped, format_duration(total.expected_s),
               format_duration(total.worst_s));
  }
  return 0;
}

}  // namespace launchmatrix
