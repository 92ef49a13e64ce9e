#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/commands/commands.hpp"
#include "harness/estimate.hpp"
#include "harness/planner.hpp"
#include "harness/suite_groups.hpp"
#include "results/json.hpp"
#include "support/parallel.hpp"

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

// Written as text: building a document for each of 100,000 cells takes longer than planning them.
std::string json_word(std::string_view text) {
  return is_word(text, "/-=,._: ") ? '"' + std::string(text) + '"' : to_text(text);
}

std::string json_words(const Strings& words) {
  std::string text = "[";
  for (const auto& word : words) text.append(text.size() > 1 ? "," : "").append(json_word(word));
  return text + "]";
}

std::string cell_as_json(const Cell& cell, const PlacedCell& placed, const std::vector<Strings>& commands) {
  Strings axes;
  for (std::size_t i = 0; i < axis_count; ++i) {
    const auto name = all_axes()[i].name;
    axes.push_back(json_word(name) + ":" +
                   (is_count(name, cell.values[i]) ? std::string(cell.values[i]) : json_word(cell.values[i])));
  }
  Strings jobs;
  std::ranges::transform(commands, std::back_inserter(jobs), json_words);
  return fmt::format(R"({{"id":{},"skip":{},"axes":{{{}}},"command":{},{}"variables":{}}})", json_word(cell.id),
                     placed.skip.empty() ? "null" : json_word(placed.skip), join(axes, ","),
                     jobs.empty() ? "[]" : jobs.front(),
                     jobs.size() > 1 ? R"("job_commands":[)" + join(jobs, ",") + "]," : "",
                     placed.steps.empty() ? "{}" : to_text(placed.steps.front().launch.variables));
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

struct PlanEntry {
  std::string text;
  std::optional<Estimate> estimate;  ///< nothing for a skip
};

PlanEntry plan_cell(const Site& site, const Matrix& matrix, const Planner& planner, const Cell& cell, bool json) {
  auto placed = planner.place(cell);
  const auto commands = planned_commands(site, matrix, placed);
  if (placed.skip.empty() && commands.empty())
    placed.skip = Planner::suite_skip(placed.steps.front().launch, matrix.suites.front());
  return {(json ? cell_as_json : cell_as_text)(cell, placed, commands),
          placed.skip.empty() ? std::optional(estimate_cell(matrix, placed.steps)) : std::nullopt};
}

}  // namespace

int plan_command(const MatrixOptions& options, bool json) {
  Site site(options.site, current_environment());
  const LoadedMatrix loaded = load_matrix(options, site);
  const Matrix& matrix = loaded.matrix;
  const Planner planner(matrix, site, loaded.cells);

  Estimate total;
  std::size_t skipped = 0;
  const char* separator = "\n";
  if (json) fmt::print("{{\"cells\": [");
  constexpr std::size_t batch = 4096;
  for (std::size_t first = 0; first < loaded.cells.size(); first += batch) {
    const auto entries = parallel_map(std::min(batch, loaded.cells.size() - first), [&](std::size_t i) {
      return plan_cell(site, matrix, planner, loaded.cells[first + i], json);
    });
    for (const auto& [text, estimate] : entries) {
      skipped += estimate ? 0 : 1;
      total.expected_s += estimate.value_or(Estimate()).expected_s * matrix.repeat;
      total.worst_s += estimate.value_or(Estimate()).worst_s * matrix.repeat;
      fmt::print("{}{}", json ? std::exchange(separator, ",\n") : "", text);
    }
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
