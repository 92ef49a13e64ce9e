#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/commands/commands.hpp"
#include "harness/plan/estimate.hpp"
#include "harness/plan/planner.hpp"
#include "harness/plan/suite_groups.hpp"
#include "launchers/batch/batch_system.hpp"
#include "results/store/json.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {
namespace {

/// The first launch of one of a cell's jobs. Placeholders in capitals replace the folders that differ in each attempt.
struct ShownLaunch {
  Environment variables;
  Strings command;
};

struct ShownCell {
  std::string skip;
  std::string_view sweep;  ///< the sweep option that runs the cell; empty if it is not swept
  std::vector<ShownLaunch> jobs;
  Estimate estimate;
};

/// The secrets that a planned command can contain. Nothing if the matrix has none, which saves searching every word.
std::optional<Secrets> plan_secrets(const Matrix& matrix, const Site& site) {
  const auto words = user_words(matrix);
  const auto text = join(words, " ");
  Secrets secrets(current_environment());
  secrets.add_stated(text);
  secrets.add_command(words);
  for (const auto& [name, variables] : matrix.envs) secrets.add(variables);
  for (const auto& [name, stack] : site.stacks()) secrets.add(stack.environment);
  return secrets.hide(text) == text ? std::nullopt : std::optional(secrets);
}

void hide_in_launch(ShownLaunch& launch, const Secrets& secrets) {
  launch.command = secrets.hide_each(launch.command);
  for (auto& [name, value] : launch.variables) {
    const auto assignment = secrets.hide(name + "=" + value);  // a short secret is recognized only after its name
    value = assignment.substr(assignment.find('=') + 1);
  }
}

ShownCell shown_cell(const Site& site, const Matrix& matrix, PlannedCell planned) {
  ShownCell shown{.skip = std::move(planned.skip)};
  if (planned.steps.empty()) return shown;
  // The jobs of a cell share their memory, and so their suites.
  const auto groups = suite_groups(matrix, planned.steps.front());
  if (groups.empty()) {
    if (shown.skip.empty())
      shown.skip = Planner::suite_skip(planned.steps.front().launch, matrix.suites.front()).value();
    return shown;
  }
  if (shown.skip.empty()) shown.estimate = estimate_cell(matrix, planned.steps);
  for (auto& step : planned.steps) {
    const auto options =
        step.rank_options("ATTEMPT", has_private_mps(step.launch) ? "MPS_FOLDER" : "", matrix.timeout_s);
    auto command = step.argv(site.shim(), options, program_of(groups.front(), matrix, step));
    shown.jobs.push_back({std::move(step.launch.variables), std::move(command)});
  }
  return shown;
}

std::string cell_as_json(const Cell& cell, const ShownCell& shown) {
  const auto or_null = [](std::string_view text) { return text.empty() ? nlohmann::json() : nlohmann::json(text); };
  const auto first = shown.jobs.empty() ? ShownLaunch() : shown.jobs.front();
  nlohmann::json json{{"id", cell.id},
                      {"skip", or_null(shown.skip)},
                      {"sweep", or_null(shown.sweep)},
                      {"axes", axes_json(cell.axes())},
                      {"command", first.command},
                      {"variables", first.variables}};
  for (const auto& job : shown.jobs) {
    if (shown.jobs.size() > 1) json["job_commands"].push_back(job.command);
  }
  return to_text(json);
}

std::string cell_as_text(const Cell& cell, const ShownCell& shown) {
  auto text = cell.id + "\n";
  if (!shown.skip.empty()) text += "  skip: " + shown.skip + "\n";
  if (!shown.sweep.empty()) text += fmt::format("  sweep: --{} runs it across the nodes, side by side\n", shown.sweep);
  for (const auto& job : shown.jobs) {
    text += "  ";
    for (const auto& [name, value] : job.variables) text += name + "=" + shell_quote(value) + " ";
    text += shell_join(job.command) + "\n";
  }
  return text;
}

}  // namespace

int plan_command(const MatrixOptions& options, const SweepOptions& sweep_options, bool json) {
  auto sweep = sweep_of(sweep_options);
  Site site(options.site, current_environment());
  const LoadedMatrix loaded = load_matrix(options, site);
  const Matrix& matrix = loaded.matrix;
  set_up_stacks(site, loaded);
  const Planner planner(matrix, site);
  choose_swept_cells(sweep, loaded.cells);
  if (sweep.covers_nodes()) require_sweep_fits(sweep, site, loaded.cells);
  const auto secrets = plan_secrets(matrix, site);
  for (const auto& doomed : unmeasurable_limits(matrix, loaded.cells)) fmt::print(stderr, "{}\n", doomed);

  Estimate round;
  std::size_t skipped = 0;
  const char* separator = "\n";
  if (json) fmt::print("{{\"cells\": [");
  for (const auto& cell : loaded.cells) {
    auto shown = shown_cell(site, matrix, planner.plan(cell));
    if (sweep.sweeps(cell.id)) shown.sweep = has(sweep.node_cells, cell.id) ? "each-node" : "pairs";
    for (auto& job : shown.jobs) {
      if (secrets) hide_in_launch(job, *secrets);
    }
    skipped += shown.skip.empty() ? 0 : 1;
    round = {round.expected_s + shown.estimate.expected_s, round.worst_s + shown.estimate.worst_s};
    fmt::print("{}", json ? std::exchange(separator, ",\n") + cell_as_json(cell, shown) : cell_as_text(cell, shown));
  }
  const auto total = estimate_rounds(round, matrix.repeat, sweep.duration_s);
  if (json) {
    fmt::print("\n], \"expected_s\": {:.1f}, \"worst_case_s\": {:.1f}}}\n", total.expected_s, total.worst_s);
  } else {
    fmt::print("\n{}, {} skipped. One after another: about {} expected, {} at worst.{}\n",
               count_of(loaded.cells.size(), "cell"), skipped, format_duration(total.expected_s),
               format_duration(total.worst_s),
               sweep.covers_nodes() ? " The sweep adds rounds for suspects and for further partners." : "");
    if (site.allocation().step_launcher.empty() && submission_system().is_installed())
      fmt::print("This plan is for this machine. For the nodes that `submit` would use, add --partition.\n");
  }
  return 0;
}

}  // namespace launchmatrix
