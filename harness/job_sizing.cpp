#include "harness/job_sizing.hpp"

#include <climits>
#include <cmath>
#include <set>

#include "harness/planner.hpp"
#include "support/error.hpp"

namespace launchmatrix {

namespace {

/// The rounds to allow for measuring suspects again, and for meeting more partners.
constexpr int spare_rounds = 4;

/// A burn-in goes on for its duration, and then finishes its last round.
double time_for(double round_s, double swept_round_s, int rounds, const Sweep& sweep) {
  const double planned_s = round_s * rounds + swept_round_s * spare_rounds;
  return sweep.duration_s > 0 ? std::max(sweep.duration_s - sweep.burned_s, 0.0) + planned_s : planned_s;
}

}  // namespace

JobNeeds needs_of(const LoadedMatrix& loaded, const Sweep& sweep) {
  const Matrix& matrix = loaded.matrix;
  JobNeeds needs{.cpus_per_node = 1, .gpus_per_node = loaded.uses_gpus() ? 1 : 0};
  const auto launches = 1 + matrix.programs.size() + (has(matrix.suites, "eigen") ? 1 : 0);
  double round_s = 0;
  double swept_round_s = 0;
  for (const auto& cell : loaded.cells) {
    const auto jobs = matrix.jobs.at(std::string(cell["jobs"])).size();
    // One timeout for each launch. If many suites hang as well, the run stops in time and can be resumed.
    const double cell_s = matrix.timeout_s * static_cast<double>((1 + jobs) * launches);
    round_s += cell_s;
    swept_round_s += sweep.sweeps(cell.id) ? cell_s : 0;
    const auto demand = demand_of(matrix, cell);
    needs.nodes = std::max(needs.nodes, parse_int(cell["nodes"]).value_or(2));
    needs.cpus_per_node = std::max(needs.cpus_per_node, static_cast<int>(std::min<long>(demand.cpus, INT_MAX)));
    if (cell["memory"] == "device")
      needs.gpus_per_node = std::max(needs.gpus_per_node, static_cast<int>(std::min<long>(demand.gpus, INT_MAX)));
  }
  // The rounds of a resumed burn-in are mostly those that it has behind it.
  needs.seconds = 180 + time_for(round_s, swept_round_s, sweep.burned_s > 0 ? 1 : matrix.repeat, sweep);
  return needs;
}

JobNeeds built_in_needs(const MatrixOptions& options, const Sweep& sweep) {
  JobNeeds needs{.gpus_per_node = options.host ? 0 : 1};
  // Only the cells that raised a doubt are run again.
  needs.seconds = time_for(needs.seconds, sweep.covers_nodes() ? needs.seconds / spare_rounds : 0,
                           std::max(options.repeat, 1), sweep);
  return needs;
}

std::optional<std::string> option_value(const Strings& options, const std::string& name) {
  std::optional<std::string> value;
  for (const auto& option : options) {
    if (option == "--" + name || option.starts_with("--" + name + "="))
      value = option.substr(std::min(option.size(), name.size() + 3));
  }
  return value;
}

Strings sized_options(const JobNeeds& needs, const Strings& given, std::string_view partitions) {
  const auto gives = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return option_value(given, name).has_value(); });
  };
  std::set<int> gpu_counts;
  double longest = needs.seconds;
  const auto constraint = option_value(given, "constraint").value_or("");
  for (const auto& line : split(partitions, '\n')) {
    const auto words = split_words(line);
    if (words.size() < 4 || (!gives({"partition", "nodelist"}) && !words[0].ends_with('*'))) continue;
    const bool is_one_feature = !constraint.empty() && constraint.find_first_of("&|,[*") == std::string::npos;
    if (is_one_feature && !has(split(words[3], ','), constraint)) continue;
    if (const int gpus = gpus_in_gres(words[1]); gpus > 0) gpu_counts.insert(gpus);
    longest = std::min(longest, parse_slurm_time(words[2]).value_or(longest));
  }

  Strings options;
  if (!gives({"nodes", "nodelist"})) options.push_back(fmt::format("--nodes={}", needs.nodes));
  if (!gives({"time"})) options.push_back(fmt::format("--time={}", std::ceil(longest / 60)));
  const bool states_gpus = gives({"gres", "gpus", "gpus-per-node", "gpus-per-task"});
  const bool states_cpus = gives({"cpus-per-task", "cpus-per-gpu", "ntasks", "ntasks-per-node"});
  if (!states_gpus && !states_cpus && !gives({"exclusive", "oversubscribe"})) {
    options.emplace_back("--exclusive");
  } else if (!states_cpus && !gives({"exclusive"})) {
    append(options, {"--ntasks-per-node=1", fmt::format("--cpus-per-task={}", needs.cpus_per_node)});
  }
  if (needs.gpus_per_node > 0 && !states_gpus) {
    if (gpu_counts.empty()) {
      throw InputError("sinfo shows no GPU in {}. Name another with --partition, give --gres yourself, or use --host.",
                       gives({"partition", "nodelist"}) ? "the chosen nodes" : "the default partition");
    }
    const auto enough = gpu_counts.lower_bound(needs.gpus_per_node);
    options.push_back(fmt::format("--gres=gpu:{}", enough == gpu_counts.end() ? *gpu_counts.rbegin() : *enough));
  }
  return options;
}

}  // namespace launchmatrix
