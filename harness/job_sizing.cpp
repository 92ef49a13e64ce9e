#include "harness/job_sizing.hpp"

#include <cmath>
#include <set>

#include "support/error.hpp"

namespace launchmatrix {

JobNeeds needs_of(const LoadedMatrix& loaded) {
  const Matrix& matrix = loaded.matrix;
  JobNeeds needs{.cpus_per_node = 1, .gpus_per_node = loaded.uses_gpus() ? 1 : 0, .seconds = 180};
  for (const auto& cell : loaded.cells) {
    auto jobs = matrix.jobs.at(std::string(cell["jobs"]));
    // One timeout for each launch. If many suites hang as well, the run stops in time and can be resumed.
    needs.seconds +=
        matrix.timeout_s * matrix.repeat * static_cast<double>((1 + jobs.size()) * (1 + matrix.programs.size()));
    jobs.resize(std::max<std::size_t>(jobs.size(), 1));
    int cpus = 0;
    int gpus = 0;
    for (const auto& overrides : jobs) {
      const auto count = [job = cell.with(overrides)](const char* axis) { return parse_int(job[axis]).value_or(0); };
      cpus += count("tasks_per_node") * std::max(count("cpus_per_task"), 1);
      gpus += count("tasks_per_node") * count("gpus_per_task");
    }
    needs.nodes = std::max(needs.nodes, parse_int(cell["nodes"]).value_or(2));
    needs.cpus_per_node = std::max(needs.cpus_per_node, cpus);
    if (cell["memory"] == "device") needs.gpus_per_node = std::max(needs.gpus_per_node, gpus);
  }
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
